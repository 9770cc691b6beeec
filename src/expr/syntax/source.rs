//! Places in what the user wrote.

use std::{fmt, ops::Range, sync::Arc};

/// A spec file, or an argument on the command line.
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into() })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: self.clone(), range }
    }
}

#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        self.source.text.get(self.range.clone()).unwrap_or_default()
    }

    /// Its text on one short line, for a message.
    pub fn excerpt(&self) -> String {
        let line = self.text().split_whitespace().collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(60) {
            Some((cut, _)) => format!("{}...", &line[..cut]),
            None => line,
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.name, self.range)
    }
}

/// The text of an expression, and where each part of it stands in its source.
#[derive(Clone)]
pub struct Script {
    pub text: String,
    source: Arc<Source>,
    /// Pairs of an offset in the text and in the source, from which the two run in step.
    anchors: Vec<(usize, usize)>,
}

impl Script {
    /// An expression that stands in the source as it is.
    pub fn verbatim(span: &Span) -> Self {
        Self { text: span.text().into(), source: span.source.clone(), anchors: vec![(0, span.range.start)] }
    }

    /// An expression that is the decoded `text` of the TOML string at `span`.
    pub fn quoted(text: &str, span: &Span) -> Self {
        let raw = span.text();
        let mut at = 1;
        if raw.starts_with("\"\"\"") || raw.starts_with("'''") {
            at = 3 + usize::from(raw[3..].starts_with('\n'));
        }
        let mut anchors = vec![(0, span.range.start + at)];
        let mut letters = text.char_indices().peekable();
        while let Some(&(offset, letter)) = letters.peek() {
            let rest = raw.get(at..).unwrap_or_default();
            let Some(escaped) = rest.strip_prefix('\\').filter(|_| raw.starts_with('"')) else {
                at += letter.len_utf8();
                letters.next();
                continue;
            };
            let mut offset = offset;
            if escaped.starts_with([' ', '\t', '\n']) {
                at += rest.len() - escaped.trim_start_matches([' ', '\t', '\n']).len();
            } else {
                at += [("x", 4), ("u", 6), ("U", 10)].iter().find(|e| escaped.starts_with(e.0)).map_or(2, |e| e.1);
                offset += letter.len_utf8();
                letters.next();
            }
            anchors.push((offset, span.range.start + at));
        }
        Self { text: text.into(), source: span.source.clone(), anchors }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let locate = |offset: usize| {
            let (text, source) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= offset) - 1];
            self.source.text.floor_char_boundary(source + offset - text)
        };
        self.source.span(locate(range.start)..locate(range.end))
    }
}
