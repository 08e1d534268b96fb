"""Tests of the block `mpe_axi`. tests/system/axi.rs generates it, and then runs this file."""

import random
import struct
import sys
from collections import Counter
from pathlib import Path

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiResp

from bench import PAGE, RANK, RANKS, SIZE, Bench, head
from tables import Operation, Outcome, Register, pack, unpack

# The limit is in simulated time, and ends a test that hangs.
test = cocotb.test(timeout_time=300, timeout_unit="us")


@test
async def no_bit_on_a_bus_is_unknown_after_power_up(dut):
    """It comes first, while the block's own RAMs are unwritten. The models refuse unknown bits."""
    async with Bench(dut) as bench:
        await bench.send(1, PAGE, 1)
        await bench.ends({1: Outcome.Sent})
        await bench.read(Register.EventKey)
        await bench.read(Register.EventTicket)
        await bench.receive(2, 2 * PAGE + 1, 1)
        await bench.ends({2: Outcome.Received})


@test
async def the_registers_tell_who_it_is(dut):
    async with Bench(dut) as bench:
        assert await bench.read(Register.Rank) == RANK
        assert await bench.read(Register.Ranks) == RANKS
        assert await bench.read(Register.Memory) == SIZE
        assert vars(unpack("limits", await bench.read(Register.Limits))) == {
            "SENDS": 8,
            "RECEIVES": 4,
        }


@test
async def partial_writes_and_unknown_registers_fail_and_change_nothing(dut):
    async with Bench(dut) as bench:
        await bench.write((Register.RingNext, 0x120))
        for offset, size in [(0, 1), (0, 3), (2, 2)]:
            answer = await bench.lite.write(4 * Register.RingNext + offset, b"\xf0" * size)
            assert answer.resp == AxiResp.SLVERR
        aliases = [Register.RingNext + (1 << bit) for bit in range(5, 10)]
        for index in [Register.Console, Register.Exit, Register.Completions + 1, *aliases]:
            assert (await bench.lite.write(4 * index, b"\xf0" * 4)).resp == AxiResp.SLVERR
            answer = await bench.lite.read(4 * index, 4)
            assert (answer.resp, answer.data) == (AxiResp.SLVERR, bytes(4))
        assert await bench.read(Register.RingNext) == 0x120


@test
async def reads_and_writes_of_registers_overlap(dut):
    async with Bench(dut) as bench:
        writes = cocotb.start_soon(bench.write(*[(Register.RingNext, 16 * n) for n in range(30)]))
        expected = [(Register.Rank, RANK), (Register.Head, 0), (Register.Memory, SIZE)] * 10
        reads = [cocotb.start_soon(bench.read(register)) for register, _ in expected]
        assert [await read for read in reads] == [value for _, value in expected]
        await writes
        assert await bench.read(Register.RingNext) == 16 * 29


@test
@cocotb.parametrize(
    (
        ("stalling", "sizes"),
        [
            ("nowhere", [0, 1, 2, 3, 4, 5, 7, 8, 63, 64, 255, 256, 257]),
            ("everywhere", [0, 1, 2, 3, 4, 5, 6, 9, 65, 256, 259, 600]),
            ("address_until_data", [1, 8, 70, 300]),
            ("data_and_responses", [5, 1100]),
        ],
    )
)
async def messages_cross_pages_at_any_alignment(dut, stalling, sizes):
    async with Bench(dut, stalling) as bench:
        for size in sizes * 3:
            source, destination = (page * PAGE - random.randint(0, size) for page in (3, 7))
            await bench.copy(source, destination, size, capacity=size + random.choice([0, 9]))


@test
async def every_pair_of_alignments_crosses_a_page(dut):
    async with Bench(dut, "nowhere") as bench:
        for before in range(1, 5):
            for other in range(1, 5):
                await bench.copy(PAGE - before, 3 * PAGE - other, random.randint(5, 12))


@test
async def a_message_is_cut_to_its_buffer_and_kept_within_the_ram(dut):
    async with Bench(dut) as bench:
        await bench.copy(SIZE - 41, 0, 41, capacity=18)
        await bench.copy(0, SIZE - 18, 18)
        await bench.issue(Operation.Send, 1, SIZE - 4, 5)
        await bench.issue(Operation.Receive, 2, SIZE, 1)
        await bench.ends({1: Outcome.BadAddress, 2: Outcome.BadAddress})


@test
async def a_long_message_moves_in_long_bursts(dut):
    async with Bench(dut, "nowhere") as bench:
        await bench.copy(PAGE, 3 * PAGE, PAGE)
        cocotb.log.info(f"4 KiB took {bench.cycles} cycles")
        words = PAGE // 4
        assert bench.beats["m_axi_w"] == words
        assert bench.beats["m_axi_ar"] == words // 64
        assert bench.beats["m_axi_aw"] <= words // 8
        assert bench.cycles < 1.4 * words


async def three_messages(bench, size, middle):
    """Three at once, of which the second meets an error. Gives the events of all six requests."""
    for n in range(3):
        await bench.receive(10 + n, (8 + n) * PAGE + n, size, tag=n)
    for n in range(3):
        await bench.send(n, (1 + n) * PAGE, size, tag=n)
    well = dict.fromkeys([0, 1, 2], Outcome.Sent) | dict.fromkeys([10, 11, 12], Outcome.Received)
    events = await bench.ends(well | {middle: Outcome.BusError})
    for n in (0, 2):
        assert bench.ram.at((8 + n) * PAGE + n, size) == bench.ram.at((1 + n) * PAGE, size)
    # Nothing of the error stays behind, in the lane or in the bridge.
    bench.ram.broken.clear()
    await bench.copy(2 * PAGE, 9 * PAGE, 20)
    return events


@test
@cocotb.parametrize(offset=[0, 280])
async def a_read_error_fails_its_send_alone(dut, offset):
    async with Bench(dut) as bench:
        bench.ram.broken.add(2 * PAGE + offset)
        events = await three_messages(bench, 300, middle=1)
        assert events[11].bytes == offset


@test
@cocotb.parametrize(offset=[0, 299])
async def a_write_error_fails_its_receive_alone(dut, offset):
    async with Bench(dut) as bench:
        bench.ram.broken.add(9 * PAGE + 1 + offset)
        await three_messages(bench, 300, middle=11)


@test
async def the_interrupt_is_high_while_an_enabled_bit_is(dut):
    async with Bench(dut) as bench:
        await bench.send(1, PAGE, 8)
        while not (await bench.status()).EVENT:
            pass
        assert not dut.irq.value
        await bench.ends({1: Outcome.Sent})
        await bench.write((Register.InterruptEnable, pack("status", EVENT=1)))
        assert not dut.irq.value

        await bench.receive(2, 2 * PAGE, 8)
        await RisingEdge(dut.irq)
        assert bench.ram.at(2 * PAGE, 8) == bench.ram.at(PAGE, 8)
        await ClockCycles(dut.clk, 20)
        assert dut.irq.value
        await bench.ends({2: Outcome.Received})
        assert not dut.irq.value


@test
async def a_ring_wraps_and_fills_the_completion_queue(dut):
    async with Bench(dut) as bench:
        ram, ring, queue = bench.ram, PAGE - 32, 2 * PAGE
        ram.store(ring + 64, head(Operation.Jump, 0), ring, 0, 0)
        ram.lend(ram.writable, queue, 32)
        await bench.write(
            (Register.CompletionQueue, queue | pack("queue", ORDER=1, ENABLED=1)),
            (Register.RingNext, ring),
            (Register.InterruptEnable, pack("status", COMPLETION=1)),
        )
        for n in range(4):
            place, size, key = ring + n % 2 * 32, 30 + n, pack("key", TAG=n)
            source, destination = 4 * PAGE + 99 * n, 5 * PAGE + 77 * n
            ram.lend(ram.readable, source, size)
            ram.lend(ram.writable, destination, size)
            queued = pack("size", BYTES=size, QUEUED=1)
            ram.store(place, head(Operation.Receive, 10 + n), destination, queued, key)
            ram.store(place + 16, head(Operation.Send, n, QUIET=1), source, size, key)
            await bench.write((Register.RingStop, place + 32))

            await RisingEdge(dut.irq)
            event = pack("event", PEER=RANK, OUTCOME=Outcome.Received, ID=10 + n)
            assert struct.unpack_from("<3I", ram.bytes, queue + n % 2 * 16) == (event, size, key)
            assert ram.at(destination, size) == ram.at(source, size)
            await bench.write((Register.Completions, n + 1))
            while not (await bench.status()).FENCED:
                pass


@test
async def a_ring_stands_at_a_descriptor_that_cannot_be_read(dut):
    async with Bench(dut) as bench:
        bench.ram.store(PAGE, head(Operation.Take, 1), 0, 0, 0)
        bench.ram.broken.add(PAGE + 4)
        await bench.write((Register.RingNext, PAGE), (Register.RingStop, PAGE + 16))
        while not (await bench.status()).RING_FAULT:
            pass
        bench.ram.broken.clear()
        await bench.write((Register.RingNext, PAGE), (Register.RingStop, PAGE + 16))
        await bench.ends({1: Outcome.NoEnvelope})


@test
async def a_chain_is_gathered_and_scattered(dut):
    async with Bench(dut) as bench:
        ram = bench.ram
        gathered = [(3 * PAGE - 7, 21), (0, 0), (5 * PAGE + 1, 2), (4 * PAGE - 130, 377)]
        scattered = [(9 * PAGE - 2, 3), (8 * PAGE - 201, 300), (9 * PAGE + 1, 97)]
        for first, pieces, rights in [(64, gathered, ram.readable), (256, scattered, ram.writable)]:
            for n, (address, size) in enumerate(pieces):
                link = first + 16 * (n + 1) if n + 1 < len(pieces) else 0
                ram.store(first + 16 * n, 0, address, size, link)
                ram.lend(rights, address, size)
        await bench.issue(Operation.Receive, 2, 256, pack("size", BYTES=400, CHAINED=1))
        await bench.issue(Operation.Send, 1, 64, pack("size", BYTES=400, CHAINED=1))
        await bench.ends({1: Outcome.Sent, 2: Outcome.Received})
        sent, received = (b"".join(ram.at(*piece) for piece in c) for c in (gathered, scattered))
        assert received == sent


@test
async def more_sends_than_lanes_are_spilled_refused_taken_and_claimed(dut):
    """Software's part follows docs/dma.md. No message is received until all have been taken."""
    sizes = [300, 270, 290, 257, 40, 261, 0, 280]
    count, take, first_claim = len(sizes), 50, 100
    sources = [(1 + n) * PAGE - 100 - n for n in range(count)]
    destinations = [10 * PAGE + 515 * n for n in range(count)]
    seen, tickets, refused, spilled, woken = Counter(), [], [], {}, set()
    retry, claims, takes = False, 0, 0

    async with Bench(dut) as bench:
        for n in range(count):
            await bench.send(n, sources[n], sizes[n], tag=n)
        while seen[Outcome.Sent] < count or seen[Outcome.Received] < count:
            status = await bench.status()
            if status.EVENT:
                event = await bench.event()
                seen[event.outcome] += 1
                match event.outcome:
                    case Outcome.Refused:
                        refused.append(event.ID)
                    case Outcome.Spilled:
                        spilled[event.ID] = event.bytes
                    case Outcome.Wake:
                        woken.add(event.ID)
                    case Outcome.Retry:
                        retry = True
                    case Outcome.Envelope:
                        tag = unpack("key", await bench.read(Register.EventKey)).TAG
                        assert (tag, event.bytes) == (len(tickets), sizes[tag])
                        tickets.append(await bench.read(Register.EventTicket))
                    case other:
                        assert other in (Outcome.Sent, Outcome.Received)
            elif retry and status.SETTLED:
                for n in sorted(refused):
                    restart = n == min(refused)
                    await bench.send(n, sources[n], sizes[n], n, RESTART_OR_ANY_TAG=restart)
                retry, refused = False, []
            elif ready := woken & spilled.keys():
                n = ready.pop()
                woken.remove(n)
                assert spilled.pop(n) == 0
                await bench.issue(Operation.Resume, n, sources[n], sizes[n])
            elif status.UNEXPECTED and seen[Outcome.Refused] and takes == len(tickets):
                takes += 1
                await bench.issue(Operation.Take, take)
            elif len(tickets) == count > claims and status.RECEIVE_ROOM:
                claims += 1
                n = count - claims
                bench.ram.lend(bench.ram.writable, destinations[n], sizes[n])
                await bench.issue(
                    Operation.Claim, first_claim + n, destinations[n], sizes[n], tickets[n]
                )

        assert all(seen[Outcome[name]] for name in ["Refused", "Spilled", "Wake", "Retry"]), seen
        for source, destination, size in zip(sources, destinations, sizes, strict=True):
            assert bench.ram.at(destination, size) == bench.ram.at(source, size)


@test
async def a_reset_in_mid_transfer_leaves_nothing_behind(dut):
    async with Bench(dut) as bench:
        await bench.receive(2, 3 * PAGE, PAGE)
        await bench.send(1, PAGE, PAGE)
        await RisingEdge(dut.m_axi_wvalid)
        await ClockCycles(dut.clk, 5)
        await bench.reset()
        bench.ram.readable.clear()
        bench.ram.writable.clear()
        await bench.copy(5 * PAGE - 9, 7 * PAGE - 30, 90)


if __name__ == "__main__":
    here, top = Path(__file__).parent, "rankwire_mpe_axi"
    runner = get_runner("icarus")
    runner.build(
        sources=[*Path("files.f").read_text().split(), here / "loopback.v"],
        hdl_toplevel=top,
        build_args=["-s", "loopback"],
        timescale=("1ns", "1ns"),
    )
    tests, failures = get_results(runner.test(Path(__file__).stem, top, seed=1, test_dir="."))
    sys.exit(failures > 0 or tests == 0)
