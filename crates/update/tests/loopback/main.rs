//! Updates from a real feed on loopback. The other platforms' layouts are tried here as values.
#![cfg(target_os = "linux")]

mod site;

use mcptend_launch::Platform;
use mcptend_update::{Channel, Error};

use crate::site::{BOTH, PACK, SIGN, Site, TOP};

/// One at a time, since a program that one test is writing cannot start while another test's fork holds it open.
fn alone(test: impl Future<Output = ()>) {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(test);
}

#[test]
fn a_good_release_replaces_both_programs_and_leaves_nothing_else() {
    alone(async {
        let site = Site::new();
        site.run("ln -s bin/mcptend link; mkdir bin/.mcptend-update-killed");
        assert_eq!(
            site.check("1.2.0-rc.1")
                .await
                .unwrap()
                .unwrap()
                .version()
                .to_string(),
            "1.2.0"
        );
        site.update("link", Platform::Linux).await.unwrap();
        assert_eq!(site.installed(), format!("new new {BOTH}"));
        assert_eq!(site.run("./link; readlink link"), "new bin/mcptend");
    });
}

#[test]
fn an_absolute_url_may_redirect_and_a_lone_command_line_stays_alone() {
    alone(async {
        let site = Site::new();
        site.run(&format!(
            "sed -i 's|release.tar.gz|{}/latest|' site/feed.json; {SIGN}",
            site.address
        ));
        site.run("echo /release.tar.gz >site/latest.to; rm bin/mcptend-app");
        site.update("bin/mcptend", Platform::Linux).await.unwrap();
        assert_eq!(site.run("bin/mcptend; ls -A bin"), "new mcptend");
    });
}

#[test]
fn windows_programs_are_renamed_aside() {
    alone(async {
        let site = Site::empty();
        let both = "mcptend-app.exe mcptend.exe";
        site.run(&format!(
            "programs bin old {both}; programs {TOP} new {both}"
        ));
        site.publish();
        site.update("bin/mcptend.exe", Platform::Windows)
            .await
            .unwrap();
        assert_eq!(
            site.run("bin/mcptend.exe; bin/mcptend-app.exe; LC_ALL=C ls -A bin"),
            format!("new new {both}")
        );
    });
}

#[test]
fn a_bundle_is_replaced_whole_and_programs_outside_one_come_from_it() {
    alone(async {
        let site = Site::empty();
        let new = format!("{TOP}/mcptend.app/Contents");
        site.run(&format!(
            "programs {new}/MacOS new {BOTH}; touch {new}/Info.plist {new}/._Info.plist"
        ));
        site.run(&format!(
            "programs Apps/Tend.app/Contents/MacOS old {BOTH}; touch Apps/Tend.app/Contents/stale"
        ));
        site.run(&format!(
            "ln -s Apps/Tend.app/Contents/MacOS/mcptend link; programs bin old {BOTH}"
        ));
        site.publish();
        site.update("link", Platform::Macos).await.unwrap();
        assert_eq!(
            site.run("./link; ls -A Apps; ls -A Apps/Tend.app/Contents"),
            "new Tend.app Info.plist MacOS"
        );
        site.update("bin/mcptend", Platform::Macos).await.unwrap();
        assert_eq!(site.installed(), format!("new new {BOTH}"));
    });
}

#[test]
fn what_is_tampered_with_or_cut_off_changes_nothing() {
    let other_key = format!("minisign -G -f -W -p other.key -s secret.key; {SIGN}");
    alone(async {
        for (mishap, complaint) in [
            ("sed -i s/1.2.0/1.3.0/ site/feed.json", "not trusted"),
            (&other_key, "not trusted"),
            ("echo nonsense >site/feed.json.minisig", "not trusted"),
            (
                "rm site/feed.json.minisig",
                "feed.json.minisig could not be fetched: the server answers 404",
            ),
            ("truncate -s 1M site/feed.json", "larger than 65536 bytes"),
            ("touch site/feed.json.cut", "feed.json could not be fetched"),
            ("echo /feed.json >site/feed.json.to", "too many redirects"),
            (
                "printf XXXX | dd of=site/release.tar.gz bs=1 seek=4 conv=notrunc",
                "not the archive",
            ),
            ("truncate -s 100 site/release.tar.gz", "not the archive"),
            ("echo more >>site/release.tar.gz", "it is larger than"),
            (
                "touch site/release.tar.gz.cut",
                "release.tar.gz could not be fetched",
            ),
        ] {
            let site = Site::new();
            site.run(mishap);
            site.refuses(complaint).await;
        }
    });
}

#[test]
fn the_manuals_feed_offers_its_release() {
    let page = include_str!("../../../../docs/releasing.md");
    let feed = page
        .split("```json")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    alone(async {
        let site = Site::empty();
        std::fs::write(
            site.path("site/feed.json"),
            feed.replace("x86_64-unknown-linux-gnu", "a-target"),
        )
        .unwrap();
        site.run(SIGN);
        assert_eq!(
            site.check("1.0.0")
                .await
                .unwrap()
                .unwrap()
                .version()
                .to_string(),
            "1.2.3"
        );
    });
}

#[test]
fn an_old_feed_that_is_served_again_offers_nothing() {
    alone(async {
        let site = Site::new();
        assert!(site.check("1.2.0").await.unwrap().is_none());
        assert!(
            matches!(site.check("1.10.0").await, Err(Error::Older(version)) if version.to_string() == "1.2.0")
        );
    });
}

#[test]
fn a_signed_feed_that_is_of_no_use_says_why() {
    alone(async {
        for (edit, complaint) in [
            (r#"s/"format":1/"format":2/"#, "later format"),
            ("s/a-target/another/", "no archive of 1.2.0 for a-target"),
            (r#"s/"size":/&9999999/"#, "larger than 256 MiB"),
            ("s/1.2.0/soon/", "the feed cannot be used"),
            ("s/1.2.0/1.3.0/", "it lacks mcptend-1.3.0-a-target/"),
        ] {
            let site = Site::new();
            site.run(&format!("sed -i '{edit}' site/feed.json; {SIGN}"));
            site.refuses(complaint).await;
        }
    });
}

#[test]
fn a_signed_archive_that_is_of_no_use_changes_nothing() {
    alone(async {
        for (packing, complaint) in [
            (format!("rm {TOP}/mcptend; {PACK}"), "it lacks"),
            (
                format!("ln -sf README.md {TOP}/mcptend; {PACK}"),
                "is not a plain file",
            ),
            (
                format!("echo 'exit 3' >>{TOP}/mcptend-app; {PACK}"),
                "mcptend-app ends with exit status: 3",
            ),
            (
                "truncate -s 100 site/release.tar.gz".into(),
                "cannot be unpacked",
            ),
        ] {
            let site = Site::new();
            site.run(&packing);
            site.describe_the_archive();
            site.refuses(complaint).await;
        }
    });
}

#[test]
fn neither_a_second_update_nor_a_package_managers_copy_goes_ahead() {
    alone(async {
        let site = Site::new();
        let lock = mcptend_store::Store::at(site.path("state"))
            .empty_file("update.lock")
            .unwrap();
        lock.lock().unwrap();
        site.refuses("another update").await;
        site.run("touch pipx_metadata.json");
        site.refuses("`pipx upgrade mcptend`").await;
    });
}

#[test]
fn a_build_needs_both_a_feed_and_a_key() {
    let complaint = |feed, key| Channel::new(feed, key).err().unwrap().to_string();
    assert!(complaint("", "").contains("connects nowhere"));
    assert!(complaint("http://127.0.0.1/feed.json", "").contains("MCPTEND_UPDATE_KEY"));
    assert!(complaint("feed.json", "RW").contains("MCPTEND_UPDATE_FEED"));
}
