"""The block `mpe_axi` between cocotbext-axi's models, sending messages to itself."""

import logging
import random
import struct
from collections import defaultdict

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiResp, AxiSlave

from tables import Operation, Outcome, Register, pack, unpack

RANK, RANKS = 5, 7
# Adding an address to this base carries, where or-ing would not.
BASE, SIZE = 0xBFFF_D000, 0x1_0000
PAGE = 0x1000

# The channels that the block drives, and what each must hold until it is taken.
DRIVEN = {
    "m_axi_aw": ["addr", "len"],
    "m_axi_w": ["data", "strb", "last"],
    "m_axi_ar": ["addr", "len"],
    "s_axil_b": ["resp"],
    "s_axil_r": ["data", "resp"],
}


class Ram:
    """Memory at `BASE` that notes each access to bytes which were not lent to the block."""

    def __init__(self):
        self.bytes = bytearray(random.randbytes(SIZE))
        self.readable, self.writable, self.broken = set(), set(), set()
        self.trespasses = []

    def lend(self, rights, address, size):
        rights.update(range(address, address + size))

    def store(self, address, *words):
        """Puts a descriptor or a piece where the block may read it."""
        struct.pack_into("<4I", self.bytes, address, *words)
        self.lend(self.readable, address, 16)

    def at(self, address, size):
        return bytes(self.bytes[address : address + size])

    def place(self, address, size):
        place = range(address - BASE, address - BASE + size)
        if not self.broken.isdisjoint(place):
            raise OSError("the model answers this with SLVERR")
        return place

    async def read(self, address, size):
        place = self.place(address, size)
        # A read is of a whole word, of which one byte must be wanted.
        if self.readable.isdisjoint(place):
            self.trespasses.append(f"read {address:#x}")
        return self.at(place.start, size)

    async def write(self, address, data):
        place = self.place(address, len(data))
        if not self.writable.issuperset(place):
            self.trespasses.append(f"wrote {address:#x}")
        self.bytes[place.start : place.stop] = data


def stalls(longest):
    """Pauses of up to `longest` cycles, between short spells of work."""
    while True:
        yield from [True] * random.randint(0, longest)
        yield from [False] * random.randint(1, 8)


class Bench:
    """`async with Bench(dut)` resets the block, and at the end checks that nothing is left over."""

    def __init__(self, dut, stalling="everywhere"):
        self.dut, self.ram, self.cycles = dut, Ram(), 0
        self.beats = defaultdict(int)
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        dut.rst.value = 1
        dut.rank.value, dut.ranks.value = RANK, RANKS
        dut.memory_base.value, dut.memory_size.value = BASE, SIZE
        self.stalling = stalling

    async def __aenter__(self):
        dut = self.dut
        Clock(dut.clk, 10, "ns").start()
        await ClockCycles(dut.clk, 2)
        self.lite = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
        self.bus = AxiSlave(AxiBus.from_prefix(dut, "m_axi"), dut.clk, dut.rst, self.ram)
        self.stall()
        await self.reset()
        cocotb.start_soon(self.watch())
        return self

    async def __aexit__(self, failure, *_):
        if failure is None:
            await ClockCycles(self.dut.clk, 20)
            status = await self.status()
            assert not (status.EVENT or status.UNEXPECTED or status.OVERRUN)
            assert not any(self.dut[f"{name}valid"].value for name in DRIVEN if "m_axi" in name)
            assert self.ram.trespasses == []

    async def reset(self):
        self.dut.rst.value = 1
        await ClockCycles(self.dut.clk, 2)
        assert not any(self.dut[f"{name}valid"].value for name in DRIVEN)
        self.dut.rst.value = 0
        await RisingEdge(self.dut.clk)

    def stall(self):
        def channels(port):
            writes, reads = port.write_if, port.read_if
            return [
                *(writes.aw_channel, writes.w_channel, writes.b_channel),
                *(reads.ar_channel, reads.r_channel),
            ]

        def until(valid, queue):
            while True:
                yield not valid.value and queue.empty()

        aw, w, b, _, _ = channels(self.bus)
        match self.stalling:
            case "nowhere":
                pass
            case "everywhere":
                for channel in channels(self.lite):
                    channel.set_pause_generator(stalls(3))
                for channel in channels(self.bus):
                    channel.set_pause_generator(stalls(10))
            case "address_until_data":
                aw.set_pause_generator(until(self.dut.m_axi_wvalid, w))
            case "data_and_responses":
                # So many bursts may wait for a response that the block's own limit binds.
                aw.queue_occupancy_limit = b.queue_occupancy_limit = 64
                w.set_pause_generator(stalls(12))
                b.set_pause_generator(stalls(300))
            case unknown:
                raise ValueError(unknown)

    async def watch(self):
        """Counts cycles and beats, and checks that what the block offers stands until taken."""
        dut, standing = self.dut, {}
        channels = [
            (name, dut[f"{name}valid"], dut[f"{name}ready"], [dut[name + part] for part in parts])
            for name, parts in DRIVEN.items()
        ]
        while True:
            await RisingEdge(dut.clk)
            self.cycles += 1
            if dut.rst.value:
                standing.clear()
                continue
            assert not dut.malformed.value
            for name, valid, ready, parts in channels:
                offer = [str(part.value) for part in parts] if valid.value else None
                assert standing.pop(name, offer) == offer, f"{name} changed before it was taken"
                if offer and ready.value:
                    self.beats[name] += 1
                elif offer:
                    standing[name] = offer

    async def read(self, register):
        answer = await self.lite.read(4 * register, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, *pairs):
        """Writes (register, value) pairs in order, without waiting between them."""
        writes = [
            cocotb.start_soon(self.lite.write(4 * register, value.to_bytes(4, "little")))
            for register, value in pairs
        ]
        for write in writes:
            assert (await write).resp == AxiResp.OKAY

    async def status(self):
        return unpack("status", await self.read(Register.Status))

    async def issue(self, operation, name, address=0, size=0, key=0, **flags):
        await self.write(
            (Register.Head, head(operation, name, **flags)),
            (Register.Address, address),
            (Register.Size, size),
            (Register.Key, key),
        )

    async def send(self, name, address, size, tag=0, **flags):
        self.ram.lend(self.ram.readable, address, size)
        await self.issue(Operation.Send, name, address, size, pack("key", TAG=tag), **flags)

    async def receive(self, name, address, size, tag=0):
        self.ram.lend(self.ram.writable, address, size)
        await self.issue(Operation.Receive, name, address, size, pack("key", TAG=tag))

    async def event(self):
        """Waits for the next event, whose `bytes` it reads too."""
        while not (word := await self.read(Register.Event)):
            await ClockCycles(self.dut.clk, 8)
        event = unpack("event", word)
        event.outcome = Outcome(event.OUTCOME)
        event.bytes = await self.read(Register.EventBytes)
        return event

    async def ends(self, expected):
        """Waits for these outcomes, by ID, in any order, and gives their events."""
        events = {}
        while len(events) < len(expected):
            event = await self.event()
            events[event.ID] = event
        assert {name: event.outcome for name, event in events.items()} == expected
        return events

    async def copy(self, source, destination, size, capacity=None):
        """Sends a message to itself, and checks that it alone has changed the RAM."""
        capacity = size if capacity is None else capacity
        kept, expected = min(size, capacity), bytearray(self.ram.bytes)
        expected[destination : destination + kept] = self.ram.at(source, kept)
        await self.receive(2, destination, capacity)
        await self.send(1, source, size)
        received = (await self.ends({1: Outcome.Sent, 2: Outcome.Received}))[2]
        assert (received.PEER, received.bytes, received.TRUNCATED) == (RANK, kept, size > kept)
        assert self.ram.bytes == expected, f"{size} bytes from {source:#x} to {destination:#x}"
        self.ram.readable.clear()
        self.ram.writable.clear()


def head(operation, name, **flags):
    return pack("head", OPERATION=operation, PEER=RANK, ID=name, **flags)
