//! One bank of block RAM: a port that fetches, and a port that reads or writes.
//!
//! Each read shows its word in the next cycle, and holds it. Reset has no effect.

use super::image::file_suffix;
use crate::cells::Edge;
use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Bank {
    pub(super) clock: Signal<In, Domain>,
    pub(super) fetch_enable: Signal<In, Bit>,
    pub(super) fetch_row: Signal<In, Bits<28>>,
    pub(super) fetch_data: Signal<Out, Bits<32>>,
    pub(super) read_enable: Signal<In, Bit>,
    pub(super) row: Signal<In, Bits<28>>,
    pub(super) strobe: Signal<In, Bits<4>>,
    pub(super) write_data: Signal<In, Bits<32>>,
    pub(super) read_data: Signal<Out, Bits<32>>,
    _number: usize,
    _image: String,
    _words: Vec<u32>,
    _edge: Edge,
}

impl Bank {
    pub(super) fn new(number: usize, rows: usize, image: &str) -> Self {
        Self {
            _number: number,
            _image: image.into(),
            _words: vec![0; rows],
            ..Self::default()
        }
    }
}

impl Logic for Bank {
    verilog_module!(
        "bank",
        "One bank of a tile's RAM, in true dual-port block RAM."
    );

    /// rust-hdl's own simulation starts from zeros, and not from the image.
    fn update(&mut self) {
        if !self._edge.rose(self.clock.val()) {
            return;
        }
        let span = self._words.len().next_power_of_two();
        let word = |row: Bits<28>| {
            let word = self._words.get(row.index() % span);
            word.map_or(0, |&word| word).to_bits()
        };
        if self.fetch_enable.val() {
            self.fetch_data.next = word(self.fetch_row.val());
        }
        if self.read_enable.val() {
            self.read_data.next = word(self.row.val());
        }
        if let Some(word) = self._words.get_mut(self.row.val().index() % span) {
            for lane in (0..4).filter(|&lane| self.strobe.val().get_bit(lane)) {
                let mask = 0xFF << (8 * lane);
                *word = *word & !mask | self.write_data.val().to_u32() & mask;
            }
        }
    }

    fn connect(&mut self) {
        self.fetch_data.connect();
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let used = clog2(self._words.len());
        Verilog::Custom(format!(
            r#"parameter IMAGE = "{image}";

(* no_rw_check, ram_style = "block" *) reg [31:0] words [0:{last}];
reg [31:0] fetched;
reg [31:0] loaded;
wire unused = &{{1'b0, rst, fetch_row[27:{used}], row[27:{used}]}};

generate
    if (IMAGE != "") begin : preload
        initial $readmemh({{IMAGE, "{suffix}"}}, words);
    end
endgenerate

always @(posedge clk) if (fetch_enable) fetched <= words[fetch_row[{top}:0]];

always @(posedge clk) begin
    if (read_enable) loaded <= words[row[{top}:0]];
    if (strobe[0]) words[row[{top}:0]][7:0] <= write_data[7:0];
    if (strobe[1]) words[row[{top}:0]][15:8] <= write_data[15:8];
    if (strobe[2]) words[row[{top}:0]][23:16] <= write_data[23:16];
    if (strobe[3]) words[row[{top}:0]][31:24] <= write_data[31:24];
end

assign fetch_data = fetched;
assign read_data = loaded;"#,
            image = escaped(&self._image),
            suffix = file_suffix(self._number),
            last = self._words.len() - 1,
            top = used - 1,
        ))
    }
}

/// `text` as the inside of a Verilog string.
fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\`".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}
