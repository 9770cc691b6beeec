//! Bad input, shown with a caret under its cause.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::Span;

/// Something wrong in a spec or an expression, found before any cell runs.
#[derive(Clone, Debug)]
pub struct Mistake(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    span: Option<Span>,
    help: Option<String>,
}

impl Mistake {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), span: None, help: None }))
    }

    /// An unknown `name`, with the nearest of the `known` ones, or else all of them if they are few.
    pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let mistake = Self::new(format!("unknown {what} `{name}`"));
        match nearest(name, &known) {
            Some((nearest, true)) => mistake.help(format!("did you mean `{nearest}`?")),
            Some(_) if known.len() <= 20 => mistake.help(format!("the known ones are `{}`", known.join("`, `"))),
            Some((nearest, _)) => mistake.help(format!("the nearest known one is `{nearest}`")),
            None => mistake,
        }
    }

    /// Says where, unless a more exact place is known already.
    pub(crate) fn at(mut self, span: &Span) -> Self {
        self.0.span.get_or_insert_with(|| span.clone());
        self
    }

    pub(crate) fn adding(mut self, more: &str) -> Self {
        self.0.message += more;
        self
    }

    /// Says what to write instead.
    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// The whole report, with ANSI colours.
    pub(crate) fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.0.message));
        if let Some(Span { source, range }) = &self.0.span {
            let end = source.text.floor_char_boundary(range.end.min(range.start + 400));
            let annotation = AnnotationKind::Primary.span(source.text.floor_char_boundary(range.start.min(end))..end);
            group = group.element(Snippet::source(&source.text).path(&source.name).annotation(annotation));
        }
        if let Some(help) = &self.0.help {
            group = group.element(Level::HELP.message(help));
        }
        renderer.render(&[group])
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Mistake {}

impl From<crate::limits::Fault> for Mistake {
    fn from(fault: crate::limits::Fault) -> Self {
        Self::new(fault.to_string())
    }
}

/// The known name that is nearest to `name`, and whether it is near enough to be what was meant.
pub fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<(&'a str, bool)> {
    let lower: String = name.to_lowercase().chars().take(100).collect();
    let distance = |other: &str| {
        let other = other.to_lowercase();
        let edits = strsim::osa_distance(&lower, &other);
        let shortened = lower.len().min(other.len()) > 2 && (other.starts_with(&lower) || lower.starts_with(&other));
        if shortened { edits.min(2) } else { edits }
    };
    let nearest = known.iter().min_by_key(|other| distance(other))?;
    Some((nearest, distance(nearest) <= lower.len().div_ceil(3)))
}
