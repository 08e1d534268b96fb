//! The ways to compute a product. All give the same result.

use clap::ValueEnum;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Threads travel to the elements of x
    Migrate,
    /// Ranks exchange the elements that they need
    Exchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layout {
    /// Each rank has neighbouring elements
    Block,
    /// They are dealt out in turn
    Cyclic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Distribute {
    /// Equal numbers of rows
    Rows,
    /// Nearly equal numbers of entries, in whole rows
    Nonzeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reorder {
    /// As in the file
    None,
    /// Shuffled, from a fixed seed
    Random,
    /// By a breadth-first search
    Bfs,
    /// By METIS's partition into one part for each rank
    Metis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Choices {
    pub(crate) mode: Mode,
    pub(crate) layout: Layout,
    pub(crate) distribute: Distribute,
    pub(crate) reorder: Reorder,
}

impl Choices {
    /// As on the command line.
    pub(crate) fn names(self) -> [String; 4] {
        fn name(choice: impl ValueEnum) -> String {
            let value = choice.to_possible_value().expect("no choice is hidden");
            value.get_name().into()
        }
        [
            name(self.mode),
            name(self.layout),
            name(self.distribute),
            name(self.reorder),
        ]
    }
}

/// Those that the user has made.
#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct Wishes {
    /// How a rank gets at the others' elements of x [default: migrate]
    #[arg(long, ignore_case = true)]
    pub(crate) mode: Option<Mode>,
    /// Which rank has each element of x and y [default: block]
    #[arg(long, ignore_case = true)]
    pub(crate) layout: Option<Layout>,
    /// Which rank has each row [default: rows]
    #[arg(long, ignore_case = true)]
    pub(crate) distribute: Option<Distribute>,
    /// The order of rows and columns on the ranks; the result keeps the file's [default: none]
    #[arg(long, ignore_case = true)]
    pub(crate) reorder: Option<Reorder>,
}

impl Wishes {
    /// Every way that agrees with them. The first has the defaults.
    pub(crate) fn all(self) -> Vec<Choices> {
        fn open<T: ValueEnum>(wish: Option<T>) -> Vec<T> {
            wish.map_or_else(|| T::value_variants().into(), |wish| vec![wish])
        }
        let mut all = Vec::new();
        for mode in open(self.mode) {
            for layout in open(self.layout) {
                for distribute in open(self.distribute) {
                    let choices = |reorder| Choices {
                        mode,
                        layout,
                        distribute,
                        reorder,
                    };
                    all.extend(open(self.reorder).into_iter().map(choices));
                }
            }
        }
        all
    }
}
