//! One table as CSV, JSON, Markdown or LaTeX. Each is written a row at a time.

use std::io::{self, Write};

use super::json;
use crate::data::Type;
use crate::store::{Column, Table};

/// `None` is left blank.
fn entry(column: &Column, row: usize) -> String {
    if column.is_none(row) { String::new() } else { column.text(row) }
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula, for a date such as `1/2`, or for a
/// number that it prints otherwise, such as `0011`.
fn inert(text: String) -> String {
    let formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let date = !is_digits(&text) && text.split(['/', '-', ':']).all(is_digits);
    let altered = |number: f64| number.is_finite() && (text.len() > 15 || number.to_string() != text);
    if formula || date || text.parse().is_ok_and(altered) { format!("'{text}") } else { text }
}

fn csv_entry(column: &Column, row: usize) -> String {
    match (column.ty.content(), column.number(row)) {
        // A spreadsheet would read `1/2` as a date.
        (Type::Fraction, Some(number)) => number.to_string(),
        (Type::Int, _) => entry(column, row),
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

pub fn markdown_text(text: &str) -> String {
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
    escaped(text, |letter| match letter {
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
    })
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
