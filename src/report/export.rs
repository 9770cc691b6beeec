//! One table as CSV, JSON, Markdown or LaTeX. Each is written a row at a time.

use std::io::{self, Write};

use super::json;
use crate::data::Type;
use crate::store::{Column, Table};

/// `None` is left blank.
fn entry(column: &Column, row: usize) -> String {
    if column.is_none(row) { String::new() } else { column.text(row) }
}

/// The words that a spreadsheet reads as part of a date or a time.
const CALENDAR: &str = "january february march april may june july august september october november december am pm";

/// Whether a spreadsheet may read it as a number, an amount, a date or a time: `1e5`, `(5)`, `50%`, `1/2`, `Jan 2`.
fn looks_numeric(text: &str) -> bool {
    let is_calendar =
        |word: &str| CALENDAR.split(' ').any(|name| name.starts_with(word) && word.len() >= name.len().min(3));
    // `e` and `t` stand between digits, in an exponent or a timestamp.
    let joins = |word: &str| matches!(word, "e" | "t") && !text.starts_with(word) && !text.ends_with(word);
    let mut words = text.split(|letter: char| letter.is_ascii_digit() || " .,:/+-%()$€£¥".contains(letter));
    text.contains(|letter: char| letter.is_ascii_digit())
        && words.all(|word| word.is_empty() || is_calendar(word) || joins(word))
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula, an error, a truth value, or a number
/// that it prints otherwise.
fn inert(text: String) -> String {
    let bare = text.trim().to_lowercase();
    let special = text.starts_with(['\t', '\r']) || bare.starts_with(['=', '+', '-', '@', '#']);
    let survives = text.len() <= 15 && text.parse().is_ok_and(|number: f64| number.to_string() == text);
    let altered = matches!(&*bare, "true" | "false") || (looks_numeric(&bare) && !survives);
    if special || altered { format!("'{text}") } else { text }
}

fn csv_entry(column: &Column, row: usize) -> String {
    match (column.ty.content(), column.number(row)) {
        // A spreadsheet would read `1/2` as a date.
        (Type::Fraction, Some(number)) => number.to_string(),
        (Type::Int | Type::Bool, _) => entry(column, row),
        (Type::Game, _) if column.str(row).is_some_and(|text| text.parse::<i64>().is_ok()) => entry(column, row),
        _ => inert(entry(column, row)),
    }
}

pub fn csv(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    // The writer wraps I/O errors, and a closed pipe must stay one.
    let unwrapped = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(table.columns.iter().map(|column| inert(column.name.clone()))).map_err(unwrapped)?;
    for row in 0..table.rows {
        writer.write_record(table.columns.iter().map(|column| csv_entry(column, row))).map_err(unwrapped)?;
    }
    writer.flush()
}

/// A list with an object for each row.
pub fn json(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "[")?;
    for row in 0..table.rows {
        write!(out, "{}\n  {}", if row == 0 { "" } else { "," }, json::row(table, row))?;
    }
    writeln!(out, "\n]")
}

/// The columns worth printing: `error` only if something failed.
pub fn printed_columns(table: &Table) -> Vec<&Column> {
    let blank = table.has_errors_column() && table.failed_rows().next().is_none();
    table.columns[..table.columns.len() - usize::from(blank)].iter().collect()
}

fn escaped(text: &str, escape: impl Fn(char) -> Option<String>) -> String {
    text.chars().map(|letter| escape(letter).unwrap_or_else(|| letter.into())).collect()
}

fn markdown_text(text: &str) -> String {
    escaped(text, |letter| match letter {
        '\\' | '|' | '*' | '_' | '`' | '<' | '[' | '&' | '~' | '$' => Some(format!("\\{letter}")),
        _ => letter.is_control().then(|| " ".into()),
    })
}

pub fn markdown(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let columns = printed_columns(table);
    let mut line = |text: &dyn Fn(&Column) -> String| {
        writeln!(out, "| {} |", columns.iter().map(|column| text(column)).collect::<Vec<_>>().join(" | "))
    };
    line(&|column| markdown_text(&column.name))?;
    line(&|column| if column.is_numeric() { "---:" } else { "---" }.into())?;
    (0..table.rows).try_for_each(|row| line(&|column| markdown_text(&entry(column, row))))
}

fn latex_text(text: &str) -> String {
    let mut text = escaped(text, |letter| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{letter}")),
        '\\' => Some("\\textbackslash{}".into()),
        '^' => Some("\\textasciicircum{}".into()),
        '~' => Some("\\textasciitilde{}".into()),
        '|' => Some("\\textbar{}".into()),
        '<' => Some("\\textless{}".into()),
        '>' => Some("\\textgreater{}".into()),
        // After `\\`, these would be read as its argument.
        '[' | '*' => Some(format!("{{{letter}}}")),
        _ => letter.is_control().then(|| " ".into()),
    });
    // TeX would join each of these pairs into another sign.
    for pair in ["--", "''", "``", ",,", "!`", "?`"] {
        while text.contains(pair) {
            text = text.replace(pair, &[&pair[..1], &pair[1..]].join("{}"));
        }
    }
    text
}

/// A partizan value in the notation of *Winning Ways*.
fn latex_value(text: &str) -> String {
    let symbols = [
        ("{", "\\{"),
        ("}", "\\}"),
        ("+-", "\\pm "),
        ("v", "{\\downarrow}"),
        ("^", "{\\uparrow}"),
        ("*", "{\\ast}"),
        ("Tiny", "\\mathrm{Tiny}"),
        ("Miny", "\\mathrm{Miny}"),
    ];
    format!("${}$", symbols.iter().fold(text.to_owned(), |text, (plain, symbol)| text.replace(plain, symbol)))
}

fn latex_entry(column: &Column, row: usize) -> String {
    match (column.ty.content(), entry(column, row)) {
        (_, text) if text.is_empty() => text,
        (Type::Int | Type::Fraction, text) => format!("${text}$"),
        (Type::Game, text) => latex_value(&text),
        (Type::Word, text) => format!("\\texttt{{{text}}}"),
        (_, text) => latex_text(&text),
    }
}

/// A `tabular` that needs no package.
pub fn latex(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let columns = printed_columns(table);
    let line = |text: &dyn Fn(&Column) -> String| columns.iter().map(|column| text(column)).collect::<Vec<_>>();
    let alignment = line(&|column| if column.is_numeric() { "r" } else { "l" }.into()).concat();
    writeln!(out, "\\begin{{tabular}}{{{alignment}}}\n\\hline")?;
    writeln!(out, "{} \\\\\n\\hline", line(&|column| latex_text(&column.name)).join(" & "))?;
    for row in 0..table.rows {
        writeln!(out, "{} \\\\", line(&|column| latex_entry(column, row)).join(" & "))?;
    }
    writeln!(out, "\\hline\n\\end{{tabular}}")
}
