//! Checks the names that `[plot.NAME]` gives.

use super::Plan;
use crate::data::Type;
use crate::expr::Mistake;
use crate::spec::Spec;
use crate::store::table_fields;

/// Adds the names by which a plot can reach something called `name`.
fn add_columns(name: &str, ty: &Type, columns: &mut Vec<String>) {
    columns.push(name.into());
    if let Type::Record(fields) = ty.content() {
        fields.iter().for_each(|(field, ty)| add_columns(&format!("{name}.{field}"), ty, columns));
    }
    if let Some(fields) = table_fields(ty) {
        columns.push(format!("{name}.rows"));
        fields.iter().for_each(|(field, ty)| add_columns(field, ty, columns));
    }
}

impl Plan {
    pub(super) fn check_plots(&self, spec: &Spec) -> Result<(), Mistake> {
        let stats = self.stats.iter().map(|stat| (&stat.name, &stat.checked.ty));
        let measures: Vec<_> =
            stats.chain(self.summaries.iter().map(|summary| (&summary.name, &summary.checked.ty))).collect();
        let mut columns: Vec<String> = spec.predictions.iter().map(|entry| entry.name.clone()).collect();
        for (name, ty) in self.params.iter().map(|(name, ty)| (name, ty)).chain(measures.iter().copied()) {
            add_columns(name, ty, &mut columns);
        }
        for [table, axes @ ..] in spec.plots.iter().map(|plot| &plot.value) {
            let tables = || measures.iter().map(|measure| measure.0.as_str()).chain(["cells"]);
            if let Some(entry) =
                table.as_ref().filter(|entry| !tables().any(|name| entry.value.split('.').next() == Some(name)))
            {
                return Err(Mistake::unknown("table", &entry.value, tables()).at(&entry.span));
            }
            if let Some(entry) = axes.iter().flatten().find(|entry| !columns.contains(&entry.value)) {
                return Err(
                    Mistake::unknown("column", &entry.value, columns.iter().map(String::as_str)).at(&entry.span)
                );
            }
        }
        Ok(())
    }
}
