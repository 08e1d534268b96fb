//! The heap, which grows up towards the stack and takes the stack's limit with it.
//!
//! A block is a header word and then its payload, at a multiple of [`GRAIN`]. The header holds the
//! block's size and two flags. A free block also holds its neighbours in its bin, and ends with
//! its size, so that freeing merges both ways in constant time. No free block touches another, or
//! the top: memory freed there goes back to the stack.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use core::{iter, ptr, slice};

use rankwire_protocol::machine::{LIMIT_GRAIN, MAX_MEMORY_SIZE};

use super::boot;
use super::critical::Shared;
use crate::tile::processor;

const WORD: usize = size_of::<usize>();
const GRAIN: usize = 2 * WORD;
/// Room for a header, two links and a size.
const SMALLEST: usize = 4 * WORD;

const FREE: usize = 1;
const FOLLOWS_FREE: usize = 2;

/// Bin `n` holds the free blocks of at least `SMALLEST << n` bytes that no later bin does.
const BINS: usize = (MAX_MEMORY_SIZE as usize / SMALLEST).ilog2() as usize;

/// What the heap leaves below the stack pointer: enough for an interrupt, or to report a failure.
const STACK_MARGIN: usize = 1024;

/// The address of a header. Every `Block` is made in this module, and lies within the heap.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Block(usize);

impl Block {
    const NONE: Self = Self(0);

    fn word(self, offset: isize) -> &'static Cell<usize> {
        let address = self.0.wrapping_add_signed(offset);
        // SAFETY: the methods below name only headers and the words of free blocks, which are
        // aligned, in RAM and the heap's own; and they keep no reference past one access.
        unsafe { &*ptr::with_exposed_provenance(address) }
    }

    fn header(self) -> &'static Cell<usize> {
        self.word(0)
    }

    fn link(self, which: isize) -> &'static Cell<usize> {
        self.word(which * WORD as isize)
    }

    /// The last word of the block before, which is its size if it is free.
    fn size_before(self) -> &'static Cell<usize> {
        self.word(-(WORD as isize))
    }

    fn size(self) -> usize {
        self.header().get() & !(GRAIN - 1)
    }

    fn has(self, flag: usize) -> bool {
        self.header().get() & flag != 0
    }

    fn after(self) -> Self {
        Self(self.0 + self.size())
    }

    fn set_size(self, size: usize) {
        self.header().update(|header| header & FOLLOWS_FREE | size);
    }

    /// Cuts a used block in two, and returns the second.
    fn split(self, size: usize) -> Self {
        let rest = Self(self.0 + size);
        rest.header().set(self.size() - size);
        self.set_size(size);
        rest
    }
}

const NEXT: isize = 1;
const PREVIOUS: isize = 2;

struct Heap {
    /// Where the next new block would go.
    top: Cell<Block>,
    bins: [Cell<usize>; BINS],
    /// The bytes in the bins.
    binned: Cell<usize>,
    /// What it must leave the stack for now, beyond [`STACK_MARGIN`].
    margin: Cell<usize>,
}

static HEAP: Shared<Heap> = Shared::new(Heap {
    top: Cell::new(Block::NONE),
    bins: [const { Cell::new(0) }; BINS],
    binned: Cell::new(0),
    margin: Cell::new(0),
});

impl Heap {
    /// The bin for a block of `size` bytes, and then the later ones.
    fn bins_from(&self, size: usize) -> &[Cell<usize>] {
        // The processor cannot count leading zeros, and most blocks are small.
        let (mut bins, mut size) = (&self.bins[..], size);
        while let [_, later @ ..] = bins
            && size >= 2 * SMALLEST
        {
            (bins, size) = (later, size / 2);
        }
        bins
    }

    fn bin(&self, block: Block, size: usize) {
        let next = self.bins_from(size)[0].replace(block.0);
        block.header().set(size | FREE);
        block.link(NEXT).set(next);
        block.link(PREVIOUS).set(0);
        if next != 0 {
            Block(next).link(PREVIOUS).set(block.0);
        }
        block.after().size_before().set(size);
        block
            .after()
            .header()
            .update(|header| header | FOLLOWS_FREE);
        self.binned.update(|bytes| bytes + size);
    }

    #[inline(never)]
    fn unbin(&self, block: Block) {
        let (next, previous) = (block.link(NEXT).get(), block.link(PREVIOUS).get());
        match previous {
            0 => self.bins_from(block.size())[0].set(next),
            _ => Block(previous).link(NEXT).set(next),
        }
        if next != 0 {
            Block(next).link(PREVIOUS).set(previous);
        }
        block.set_size(block.size());
        block
            .after()
            .header()
            .update(|header| header & !FOLLOWS_FREE);
        self.binned.update(|bytes| bytes - block.size());
    }

    fn set_top(&self, top: Block) {
        self.top.set(top);
        // SAFETY: the heap ends at its top.
        unsafe { processor::set_stack_limit(top.0.next_multiple_of(LIMIT_GRAIN as usize)) };
    }

    /// The bytes by which the top can rise.
    fn gap(&self) -> usize {
        processor::stack_pointer()
            .saturating_sub(self.top.get().0 + STACK_MARGIN + self.margin.get())
    }

    /// Makes a block of `size` bytes at the top.
    fn extend(&self, size: usize) -> Option<Block> {
        let block = self.top.get();
        (size <= self.gap()).then(|| {
            self.set_top(Block(block.0 + size));
            block.header().set(size);
            block
        })
    }

    /// A used block of at least `size` bytes.
    #[inline(never)]
    fn take(&self, size: usize) -> Option<Block> {
        let bins = self.bins_from(size);
        let block = |address| Some(Block(address)).filter(|&block| block != Block::NONE);
        let fits = |block: &Block| block.size() >= size;
        let reuse = |block| {
            self.unbin(block);
            self.trim(block, size);
            block
        };
        if self.binned.get() < size {
            return self.extend(size);
        }
        // Only a heap that is nearly full searches a whole bin.
        let first = bins.iter().filter_map(|bin| block(bin.get())).find(fits);
        (first.map(reuse).or_else(|| self.extend(size))).or_else(|| {
            iter::successors(block(bins[0].get()), |free| block(free.link(NEXT).get()))
                .find(fits)
                .map(reuse)
        })
    }

    /// Frees what a used block has beyond `size` bytes, if that can be a block.
    fn trim(&self, block: Block, size: usize) {
        if block.size() - size >= SMALLEST {
            self.free(block.split(size));
        }
    }

    #[inline(never)]
    fn free(&self, mut block: Block) {
        let mut end = block.after();
        if block.has(FOLLOWS_FREE) {
            block = Block(block.0 - block.size_before().get());
            self.unbin(block);
        }
        if end == self.top.get() {
            return self.set_top(block);
        }
        if end.has(FREE) {
            self.unbin(end);
            end = end.after();
        }
        self.bin(block, end.0 - block.0);
    }

    fn take_aligned(&self, size: usize, align: usize) -> Option<Block> {
        let front = self.take(size.checked_add(align)?.checked_add(SMALLEST)?)?;
        let payload = (front.0 + SMALLEST + WORD).next_multiple_of(align);
        let block = front.split(payload - WORD - front.0);
        self.free(front);
        self.trim(block, size);
        Some(block)
    }

    /// Gives a used block `size` bytes where it lies, if there is room.
    fn resize(&self, block: Block, size: usize) -> bool {
        let (after, missing) = (block.after(), size.saturating_sub(block.size()));
        if missing > 0 {
            if after == self.top.get() {
                if self.extend(missing).is_none() {
                    return false;
                }
            } else if after.has(FREE) && after.size() >= missing {
                self.unbin(after);
            } else {
                return false;
            }
            block.set_size(block.size() + after.size());
        }
        self.trim(block, size);
        true
    }
}

/// Starts the heap, empty, after the program's arguments.
pub(crate) fn prepare() {
    let start = (boot::end() + WORD).next_multiple_of(GRAIN) - WORD;
    HEAP.with(|heap| heap.set_top(Block(start)));
}

/// The bytes between the heap and the stack.
pub(crate) fn gap() -> usize {
    HEAP.with(Heap::gap)
}

/// Runs `allocate`, which must leave the stack so many more bytes.
#[cfg(all(feature = "c", target_os = "none"))]
pub(crate) fn with_margin<R>(bytes: usize, allocate: impl FnOnce() -> R) -> R {
    HEAP.with(|heap| {
        heap.margin.set(bytes);
        let result = allocate();
        heap.margin.set(0);
        result
    })
}

/// `count` items that last as long as the program, if there is room.
pub(crate) fn keep<T>(count: usize, mut item: impl FnMut() -> T) -> Option<&'static [T]> {
    const { assert!(align_of::<T>() <= GRAIN) };
    let size = block_size(Layout::array::<T>(count).ok()?.size());
    let block = HEAP.with(|heap| heap.take(size))?;
    let items = ptr::with_exposed_provenance_mut::<T>(block.0 + WORD);
    // SAFETY: the block is long and aligned enough, is filled here, and is never freed.
    unsafe {
        (0..count).for_each(|index| items.add(index).write(item()));
        Some(slice::from_raw_parts(items, count))
    }
}

/// Ends the program, which has `count` of `what` and needed room for another.
#[cold]
pub(crate) fn exhausted(count: usize, what: &str) -> ! {
    panic!("out of memory with {count} {what}: give this rank more `memory`")
}

fn block_size(payload: usize) -> usize {
    (payload + WORD).next_multiple_of(GRAIN).max(SMALLEST)
}

/// Room for `bytes` at a multiple of `align`, a power of two; or null.
#[inline]
pub(crate) fn allocate(bytes: usize, align: usize) -> *mut u8 {
    let size = block_size(bytes);
    let block = HEAP.with(|heap| match align {
        ..=GRAIN => heap.take(size),
        align => heap.take_aligned(size, align),
    });
    ptr::with_exposed_provenance_mut(block.map_or(0, |block| block.0 + WORD))
}

/// # Safety
///
/// `payload` is from [`allocate`], and is not used again.
#[inline]
pub(crate) unsafe fn free(payload: *mut u8) {
    HEAP.with(|heap| heap.free(Block(payload.expose_provenance() - WORD)));
}

/// Gives an allocation `bytes`, moving it if need be. If this returns null, it is as it was.
///
/// # Safety
///
/// `payload` is from [`allocate`], with this `align`.
pub(crate) unsafe fn reallocate(payload: *mut u8, bytes: usize, align: usize) -> *mut u8 {
    let block = Block(payload.expose_provenance() - WORD);
    let Some(kept) =
        HEAP.with(|heap| (!heap.resize(block, block_size(bytes))).then(|| block.size()))
    else {
        return ptr::with_exposed_provenance_mut(block.0 + WORD);
    };
    let moved = allocate(bytes, align);
    if !moved.is_null() {
        // SAFETY: the caller's promise. Shrinking never comes here, so the new block is the longer.
        unsafe {
            moved.copy_from_nonoverlapping(payload, kept - WORD);
            free(payload);
        }
    }
    moved
}

#[cfg_attr(target_os = "none", global_allocator)]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

// SAFETY: used blocks never overlap each other, the program or the stack, whose limit the
// processor enforces; and each payload is as long and as aligned as was asked.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocate(layout.size(), layout.align())
    }

    #[inline]
    unsafe fn dealloc(&self, payload: *mut u8, _: Layout) {
        // SAFETY: the caller's promise.
        unsafe { free(payload) }
    }

    unsafe fn realloc(&self, payload: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { reallocate(payload, size, layout.align()) }
    }
}
