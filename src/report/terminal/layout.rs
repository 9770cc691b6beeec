//! Tables and paragraphs that fit the terminal.

use std::{env, ops::Range, sync::LazyLock};

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ContentArrangement, LineStyle, TableStyle};

use crate::store::Column;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

const GAP: u16 = 2;

/// `COLUMNS`, or else the terminal's width. A pipe has none.
static WIDTH: LazyLock<Option<u16>> = LazyLock::new(|| {
    let given = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    given.or_else(|| comfy_table::Table::new().width()).filter(|width| *width > 0).map(|width: u16| width.max(20))
});

/// Users' text must not reach the terminal as control codes.
fn harmless(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

fn fitted(style: TableStyle, indent: u16) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_style(style).force_no_tty();
    if let Some(width) = *WIDTH {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width - indent);
    }
    table
}

/// Text that is being put together, a paragraph at a time.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn styled(&mut self, indent: u16, style: Style, text: &str) {
        let text = harmless(text);
        let lines: Vec<_> = if WIDTH.is_some_and(|width| text.len() > usize::from(width - indent)) {
            let mut table = fitted(TableStyle::new(), indent);
            table.add_row([text]).column_iter_mut().for_each(|column| _ = column.set_padding((0, 0)));
            table.lines().collect()
        } else {
            text.lines().map(str::to_owned).collect()
        };
        for line in lines {
            self.0 += &format!("{:1$}{style}{2}{style:#}\n", "", indent.into(), line.trim_end());
        }
    }

    pub fn line(&mut self, indent: u16, text: &str) {
        self.styled(indent, Style::new(), text);
    }

    /// Leaves a blank line, unless the page is empty.
    pub fn gap(&mut self) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
    }
}

fn draw(header: &[&str], rows: impl Iterator<Item = Vec<String>>, numeric: &[bool]) -> String {
    let mut table = fitted(TableStyle::new().header_separator(LineStyle::none().fill('─')), 0);
    table.set_header(header.iter().map(|name| harmless(name)));
    table.add_rows(rows.map(|row| row.iter().map(|text| harmless(text)).collect::<Vec<_>>()));
    for (place, (column, numeric)) in table.column_iter_mut().zip(numeric).enumerate() {
        column.set_padding((if place == 0 { 0 } else { GAP }, 0));
        column.set_cell_alignment(if *numeric { CellAlignment::Right } else { CellAlignment::Left });
    }
    let mut in_header = true;
    let styled = table.lines().map(|line| {
        let is_rule = in_header && line.starts_with('─');
        let style = if is_rule {
            DIM
        } else if in_header {
            BOLD
        } else {
            Style::new()
        };
        in_header &= !is_rule;
        format!("{style}{}{style:#}\n", line.trim_end())
    });
    styled.collect()
}

/// A table of text. Columns of numbers line up on the right, and long text wraps.
pub fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let is_number = |text: &String| text.chars().all(|letter| letter.is_ascii_digit() || "-,./".contains(letter));
    let numeric: Vec<_> =
        (0..header.len()).map(|at| rows.iter().filter_map(|row| row.get(at)).all(is_number)).collect();
    draw(header, rows.into_iter(), &numeric)
}

/// Rows of results, with values cut to `most` characters. Where the columns do not fit side by side they go in
/// several tables, each led by the first `keys`: a number that wraps would be misread.
pub fn panels(columns: &[&Column], keys: usize, rows: Range<usize>, most: usize) -> String {
    let texts: Vec<Vec<_>> =
        columns.iter().map(|column| rows.clone().map(|row| column.brief(row, most)).collect()).collect();
    let width = |at: usize| {
        let widest = texts[at].iter().chain([&columns[at].name]).map(|text| text.chars().count()).max();
        widest.unwrap_or(0) + usize::from(GAP)
    };
    let room = WIDTH.map_or(usize::MAX, |width| usize::from(width.saturating_add(GAP)));
    let lead: usize = (0..keys).map(width).sum();
    // Keys that would leave no room are shown once, like any other column.
    let (keys, lead) = if lead > room / 2 { (0, 0) } else { (keys, lead) };
    let (mut groups, mut used) = (vec![(0..keys).collect::<Vec<_>>()], lead);
    for at in keys..columns.len() {
        if used > lead && used + width(at) > room {
            groups.push((0..keys).collect());
            used = lead;
        }
        groups.last_mut().into_iter().for_each(|group| group.push(at));
        used += width(at);
    }
    let drawn = groups.iter().map(|group| {
        let header: Vec<_> = group.iter().map(|at| columns[*at].name.as_str()).collect();
        let numeric: Vec<_> = group.iter().map(|at| columns[*at].is_numeric()).collect();
        draw(&header, (0..rows.len()).map(|row| group.iter().map(|at| texts[*at][row].clone()).collect()), &numeric)
    });
    drawn.collect::<Vec<_>>().join("\n")
}
