//! `rankwire doctor`.

use rankwire_sim::tools::{self, Missing};

use super::{Failure, Status, output};

pub(super) fn run() -> Result<Status, Failure> {
    let mut status = Status::Success;
    for tool in tools::ALL {
        let (verdict, version, detail) = match tool.find() {
            Ok(found) => {
                let path = found.path.display().to_string();
                ("found", found.version.to_string(), path)
            }
            Err(Missing { tool, problem }) => {
                let verdict = if tool.needed_to_run {
                    status = Status::MissingTool;
                    "MISSING"
                } else {
                    "optional"
                };
                let (minimum, purpose) = (tool.minimum, tool.purpose);
                let detail = format!("needed to {purpose}, but {problem}; {}", tool.remedy);
                (verdict, format!(">= {minimum}"), detail)
            }
        };
        let name = tool.name;
        output::result(format!(
            "{verdict:<8}  {name:<18}  {version:<8}  {detail}\n"
        ))?;
    }
    output::note(match status {
        Status::Success => "`rankwire run` has all that it needs",
        _ => "`rankwire run` cannot work without the missing tools",
    });
    Ok(status)
}
