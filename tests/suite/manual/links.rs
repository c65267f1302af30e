//! Each link within the manual leads to a file and a heading that are there.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Page, assert_no_page_has};
use crate::in_project;

fn destinations(page: &Page) -> Vec<String> {
    let destination = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    };
    page.events().filter_map(destination).filter(|destination| !destination.contains("://")).collect()
}

/// The names that GitHub and mdBook give to the headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in page.events() {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let kept = heading.chars().filter(|&c| c.is_alphanumeric() || "-_ ".contains(c));
                anchors.push(kept.collect::<String>().to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_somewhere() {
    let pages = Page::all();
    assert_no_page_has(|page| {
        let is_sound = |destination: &str| {
            let (file, anchor) = destination.split_once('#').unwrap_or((destination, ""));
            let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = |target: &Page| target.path == path && anchors(target).iter().any(|known| known == anchor);
            // The site holds nothing from above `docs`.
            !file.starts_with("..") && path.exists() && (anchor.is_empty() || pages.iter().any(has_anchor))
        };
        let broken = destinations(page).into_iter().filter(|destination| !is_sound(destination));
        broken.map(|destination| format!("the link to {destination} is broken")).collect()
    });
}

#[test]
fn the_readme_and_the_site_list_every_page() {
    let pages = Page::all();
    let (readme, summary) = (in_project("README.md"), in_project("docs/SUMMARY.md"));
    let lists =
        |list: &Page, page: &Page| destinations(list).iter().any(|to| list.path.with_file_name(to) == page.path);
    let contents: Vec<&Page> = pages.iter().filter(|page| [&readme, &summary].contains(&&page.path)).collect();
    assert_eq!(contents.len(), 2);
    assert_no_page_has(|page| {
        let missing = contents.iter().filter(|list| ![&readme, &summary].contains(&&page.path) && !lists(list, page));
        missing.map(|list| format!("{} does not list it", list.path.display())).collect()
    });
}
