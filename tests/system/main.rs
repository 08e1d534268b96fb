//! Tests of the whole toolkit.

mod command_line;
mod compile;
mod description;
mod output_folder;
mod support;
