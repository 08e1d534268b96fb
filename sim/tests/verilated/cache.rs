//! The build cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rankwire_sim::cache::{Cache, Error, Key};
use tempfile::TempDir;

/// A cache of its own, which counts builds.
struct Counting {
    folder: TempDir,
    builds: AtomicUsize,
}

impl Counting {
    fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            builds: AtomicUsize::new(0),
        }
    }

    fn cache(&self) -> Cache {
        Cache::at(self.folder.path().join("a cache")).unwrap()
    }

    fn entry(&self, key: &Key) -> PathBuf {
        let build = |folder: &Path| {
            self.builds.fetch_add(1, Ordering::SeqCst);
            fs::create_dir(folder.join("inner")).unwrap();
            fs::write(folder.join("inner/product"), "whole").map_err(Error::at(folder))
        };
        let entry = self.cache().entry(key, build).unwrap();
        assert_eq!(fs::read(entry.join("inner/product")).unwrap(), b"whole");
        entry
    }

    fn builds(&self) -> usize {
        self.builds.load(Ordering::SeqCst)
    }
}

#[test]
fn each_distinct_key_is_built_once() {
    let cache = Counting::new();
    let keys = [
        Key::new("test").with("ab").with("c"),
        Key::new("test").with("a").with("bc"),
        Key::new("test").with("c").with("ab"),
        Key::new("other").with("ab").with("c"),
        Key::new("test").with_all(["ab"]).with_all(["c"]),
        Key::new("test").with_all(["ab", "c"]).with_all([""; 0]),
    ];
    for key in keys.iter().chain(&keys) {
        cache.entry(key);
    }
    assert_eq!(cache.builds(), keys.len());
}

/// Each thread opens the lock file for itself, exactly as another process would.
#[test]
fn rivals_for_one_entry_build_it_once() {
    let (cache, start) = (Counting::new(), Barrier::new(8));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for round in 0..20u8 {
                    start.wait();
                    cache.entry(&Key::new("test").with([round]));
                }
            });
        }
    });
    assert_eq!(cache.builds(), 20);
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let damages: [fn(&Path) -> std::io::Result<()>; 5] = [
        |entry| fs::write(entry.join("inner/product"), "wholE"),
        |entry| fs::remove_file(entry.join("inner/product")),
        |entry| fs::rename(entry.join("inner"), entry.join("outer")),
        |entry| fs::write(entry.join(".seal"), ""),
        |entry| fs::remove_dir_all(entry).and_then(|()| fs::write(entry, "a file")),
    ];
    let (cache, key) = (Counting::new(), Key::new("test"));
    for damage in damages {
        damage(&cache.entry(&key)).unwrap();
    }
    cache.entry(&key);
    assert_eq!(cache.builds(), 1 + damages.len());
}

#[test]
fn a_build_that_fails_or_dies_leaves_nothing_for_the_next() {
    let (cache, key) = (Counting::new(), Key::new("test"));
    let failed = cache.cache().entry(&key, |folder| {
        fs::write(folder.join("half"), "").unwrap();
        Err(Error::NoFolder)
    });
    assert!(matches!(failed, Err(Error::NoFolder)));
    let died = std::panic::catch_unwind(|| {
        cache.cache().entry::<Error>(&key, |folder| {
            fs::write(folder.join("half"), "").unwrap();
            panic!("interrupted");
        })
    });
    assert!(died.is_err());
    assert!(!cache.entry(&key).join("half").exists());
}

#[test]
fn an_unusable_folder_is_named_with_the_remedy() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let cache = Cache::at(file.path()).unwrap();
    let error = cache.entry::<Error>(&Key::new("test"), |_| Ok(()));
    let message = error.unwrap_err().to_string();
    assert!(message.contains(file.path().to_str().unwrap()), "{message}");
    assert!(message.contains("RANKWIRE_CACHE"), "{message}");
}
