//! The rules for pairs in an SRDF file.

use std::collections::HashSet;

use lanecast::world::PairRule;
use roxmltree::Node;

use crate::error::{Result, refuse};
use crate::xml::Element;

/// For a robot whose links have these names.
pub(super) fn read(root: Node<'_, '_>, links: &HashSet<String>) -> Result<Vec<PairRule>> {
    if root.child("link").is_some() {
        refuse!("this is a URDF file, and not an SRDF");
    }
    let mut rules = Vec::new();
    for element in root.children() {
        let link = |attribute| match element.required(attribute)? {
            name if links.contains(name) => Ok(name.to_owned()),
            name => Err(element.error(format!("the robot has no link {name:?}"))),
        };
        rules.push(match element.tag_name().name() {
            "disable_default_collisions" => PairRule::DisableAll(link("link")?),
            "enable_collisions" => PairRule::Enable(link("link1")?, link("link2")?),
            "disable_collisions" => PairRule::Disable(link("link1")?, link("link2")?),
            _ => continue,
        });
    }
    Ok(rules)
}
