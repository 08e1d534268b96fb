//! Breaks long expressions into lines.

const LINE: usize = 100;
pub(super) const INDENT: &str = "    ";

/// Text with the places where a line may end.
pub(super) struct Layout {
    open: String,
    /// A line may end after any `separator`.
    items: Vec<Layout>,
    separator: &'static str,
    close: String,
    /// On one line.
    length: usize,
}

impl<T: AsRef<str>> From<T> for Layout {
    fn from(text: T) -> Self {
        Self::list(Vec::new(), "").within(text.as_ref(), "")
    }
}

impl Layout {
    pub(super) fn list(items: Vec<Layout>, separator: &'static str) -> Self {
        let gaps = items.len().saturating_sub(1) * (separator.len() + 1);
        Self {
            open: String::new(),
            length: gaps + items.iter().map(|item| item.length).sum::<usize>(),
            items,
            separator,
            close: String::new(),
        }
    }

    pub(super) fn within(mut self, open: &str, close: &str) -> Self {
        self.open.insert_str(0, open);
        self.close.push_str(close);
        self.length += open.len() + close.len();
        self
    }

    /// Appends it as a line indented `depth` times, and as many more as it needs.
    pub(super) fn write_line(&self, out: &mut String, depth: usize) {
        out.push_str(&INDENT.repeat(depth));
        self.write(out, depth + 1, 0);
        out.push('\n');
    }

    /// `after` characters will follow on its last line.
    fn write(&self, out: &mut String, depth: usize, after: usize) {
        out.push_str(&self.open);
        for (number, item) in self.items.iter().enumerate() {
            let after = match self.items.len() - number {
                1 => after + self.close.len(),
                _ => self.separator.len(),
            };
            if number > 0 {
                out.push_str(self.separator);
            }
            let column = out.len() - out.rfind('\n').map_or(0, |end| end + 1);
            let overflows = column + 1 + item.length + after > LINE;
            let indent = depth * INDENT.len();
            // The first item stays beside its opening unless moving it saves breaking it.
            if overflows && (number > 0 || indent + item.length + after <= LINE) && column > indent
            {
                out.truncate(out.trim_end().len());
                out.push('\n');
                out.push_str(&INDENT.repeat(depth));
            } else if number > 0 {
                out.push(' ');
            }
            item.write(out, depth + 1, after);
        }
        out.push_str(&self.close);
    }
}
