//! Finds elements by the words that an agent gives.

use super::outline;
use super::quote::quoted;
use crate::error::{Result, failed};
use crate::model::{Identity, Node, Purpose, Tree};

/// How many tied elements an error lists.
const CANDIDATES_SHOWN: usize = 8;

/// Where in an element the query was found, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FoundIn {
    WholeName,
    PartOfName,
    Value,
    Role,
}

/// How well an element matches. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    found_in: FoundIn,
    /// Among equals, an element that can be used beats its label.
    is_passive: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    rank: Rank,
    index: usize,
}

/// The index of the one element that matches best. A tie is an error.
pub fn by_query(app: &Identity, tree: &Tree, query: &str, role: Option<&str>) -> Result<usize> {
    let mut matches = ranked_matches(tree, query, role);
    let Some(best_rank) = matches.first().map(|best| best.rank) else {
        return Err(failed!("No element matches {}.", quoted(query)));
    };
    matches.retain(|candidate| candidate.rank == best_rank);
    if let [only] = &matches[..] {
        return Ok(only.index);
    }

    let lines: Vec<String> = matches
        .iter()
        .take(CANDIDATES_SHOWN)
        .map(|candidate| outline::line(app, &tree.nodes[candidate.index]))
        .collect();
    Err(failed!(
        "{} elements match {}. Give a ref:\n{}",
        matches.len(),
        quoted(query),
        lines.join("\n")
    ))
}

/// The indexes of all elements that match, the best first.
pub fn matching(tree: &Tree, query: &str, role: Option<&str>) -> Vec<usize> {
    ranked_matches(tree, query, role)
        .into_iter()
        .map(|candidate| candidate.index)
        .collect()
}

fn ranked_matches(tree: &Tree, query: &str, role: Option<&str>) -> Vec<Match> {
    let query = query.trim().to_lowercase();
    let role = role.map(normalized_role);

    let mut matches = Vec::new();
    for (index, node) in tree.nodes.iter().enumerate() {
        if let Some(role) = &role
            && *role != normalized_role(node.role.name)
        {
            continue;
        }
        if let Some(found_in) = search(node, &query)
            && outline::is_listed(tree, index)
        {
            let rank = Rank {
                found_in,
                is_passive: is_passive(node),
            };
            matches.push(Match { rank, index });
        }
    }
    matches.sort_unstable();
    matches
}

/// `query` is in lower case.
fn search(node: &Node, query: &str) -> Option<FoundIn> {
    let name = node.name.trim().to_lowercase();
    if name == query {
        return Some(FoundIn::WholeName);
    }
    if name.contains(query) {
        return Some(FoundIn::PartOfName);
    }
    if let Some(value) = &node.value
        && value.to_lowercase().contains(query)
    {
        return Some(FoundIn::Value);
    }
    if node.role.name.contains(query) {
        return Some(FoundIn::Role);
    }
    None
}

fn is_passive(node: &Node) -> bool {
    matches!(
        node.role.purpose,
        Purpose::Text | Purpose::Group | Purpose::Window | Purpose::Document
    )
}

/// One spelling for each role, so that its names on macOS and on the web match too.
fn normalized_role(role: &str) -> String {
    let role = role
        .strip_prefix("AX")
        .unwrap_or(role)
        .to_lowercase()
        .replace([' ', '_', '-'], "");
    match role.as_str() {
        "pushbutton" => "button".into(),
        "textarea" | "textbox" | "entry" => "textfield".into(),
        "statictext" | "label" => "text".into(),
        "popupbutton" => "combobox".into(),
        _ => role,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{app, form};

    #[test]
    fn a_query_takes_the_one_best_match_or_none() {
        let find =
            |query| by_query(&app(), &form(), query, None).map_err(|error| error.to_string());
        assert_eq!(find("save"), Ok(3));
        assert_eq!(find("title"), Ok(6));
        assert!(find("sav").unwrap_err().starts_with("2 elements match"));
    }
}
