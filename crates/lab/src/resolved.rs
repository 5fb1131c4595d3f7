//! What a design comes to in a scheme, in the one form that every report has.

use isowalk::action::GroupAction;
use isowalk::broken::sidh::Sidh;
use isowalk::{Design, Formulas};
use serde_json::Value;

use crate::options::design_json;
use crate::workload::Workload;

/// How a scheme runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resolved {
    /// Each option, as resolved.
    pub design: Design,
    /// The formulas of its isogenies of odd degree.
    pub formulas: Formulas,
    /// The design's threads or the number of cores, whichever is less.
    pub threads_used: usize,
}

impl From<&Sidh> for Resolved {
    fn from(sidh: &Sidh) -> Self {
        let (design, formulas) = (sidh.design(), sidh.formulas().clone());
        Self { design, formulas, threads_used: sidh.threads_used() }
    }
}

impl From<&GroupAction> for Resolved {
    fn from(scheme: &GroupAction) -> Self {
        let (design, formulas) = (scheme.design(), scheme.formulas().clone());
        Self { design, formulas, threads_used: scheme.threads_used() }
    }
}

impl Resolved {
    pub(crate) fn of(workload: &Workload) -> Self {
        let (formulas, threads_used) = match workload {
            Workload::Sike(sike) => (sike.sidh().formulas(), sike.sidh().threads_used()),
            Workload::Action(scheme, _) => (scheme.formulas(), scheme.threads_used()),
        };
        Self { design: workload.design(), formulas: formulas.clone(), threads_used }
    }

    /// The codomain formulas that run, joined by plus signs.
    pub fn codomain(&self) -> Option<String> {
        let names = Vec::from_iter(self.formulas.codomains.iter().map(|codomain| codomain.name()));
        (!names.is_empty()).then(|| names.join("+"))
    }

    /// Each option, with `sqrt_from`, `codomain` and `threads_used`.
    pub fn to_json(&self) -> Value {
        to_json(&self.design, Some(self))
    }
}

/// For a design that was refused, what only a scheme can tell is `null`.
pub fn to_json(design: &Design, resolved: Option<&Resolved>) -> Value {
    let mut json = design_json(design);
    json["sqrt_from"] = resolved.and_then(|resolved| resolved.formulas.sqrt_from).into();
    json["codomain"] = resolved.and_then(Resolved::codomain).into();
    json["threads_used"] = resolved.map(|resolved| resolved.threads_used).into();
    json
}
