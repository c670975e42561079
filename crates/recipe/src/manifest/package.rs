//! The command line that runs one version of a package.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use url::Url;

use super::Route;
use super::input::{Filler, Input};
use crate::recipe::Error;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Package {
    registry_type: String,
    registry_base_url: Option<String>,
    identifier: String,
    version: Option<String>,
    runtime_hint: Option<String>,
    transport: Option<Transport>,
    runtime_arguments: Vec<Input>,
    package_arguments: Vec<Input>,
    environment_variables: Vec<Input>,
}

#[derive(Deserialize)]
struct Transport {
    #[serde(rename = "type")]
    kind: String,
}

/// How the packages of one kind of registry are run.
struct Runner {
    /// The usual one comes first. A package's hint may name another of these, and no other program.
    programs: &'static [&'static str],
    /// What makes it run unattended.
    opening: &'static [&'static str],
    /// Names a registry other than the one that the user has set up.
    source_flag: Option<&'static str>,
    /// The name of the public registry, without its ending.
    public_source: &'static str,
}

impl Route {
    fn runner(self) -> Runner {
        let (programs, opening, source_flag, public_source): (&[_], &[_], _, _) = match self {
            Self::Pypi => (&["uvx"], &[], Some("--default-index"), "pypi"),
            Self::Oci => (
                &["docker", "podman"],
                &["run", "-i", "--rm"],
                None,
                "docker",
            ),
            Self::Nuget => (&["dnx"], &["--yes"], Some("--source"), "nuget"),
            Self::Npm | Self::Remote => (&["npx"], &["-y"], Some("--registry"), "npmjs"),
        };
        Runner {
            programs,
            opening,
            source_flag,
            public_source,
        }
    }
}

impl Package {
    /// `None` for one that no agent can start, such as a bundle, or a server that listens on a port.
    pub fn route(&self) -> Option<Route> {
        let route = self.registry_type.parse().ok()?;
        (route != Route::Remote && self.transport() == "stdio").then_some(route)
    }

    fn transport(&self) -> &str {
        self.transport
            .as_ref()
            .map_or("stdio", |transport| &transport.kind)
    }

    pub fn label(&self) -> String {
        match self.transport() {
            "stdio" => self.registry_type.clone(),
            transport => format!("{} over {transport}", self.registry_type),
        }
    }

    pub fn runner(&self) -> &'static str {
        let programs = self.route().unwrap_or(Route::Npm).runner().programs;
        let hinted = programs
            .iter()
            .find(|program| Some(**program) == self.runtime_hint.as_deref());
        hinted.unwrap_or(&programs[0])
    }

    /// `version` is the server's, which counts if the package has none of its own.
    pub fn entry(&self, version: &str, filler: &mut Filler<'_>) -> Result<Json, Error> {
        let route = self.route().unwrap_or(Route::Npm);
        let runner = route.runner();
        let pinned = self.pinned(route, version)?;
        let env = filler.pairs(&self.environment_variables);
        let mut own = filler.words(&self.runtime_arguments, true);
        own.retain(|word| !runner.opening.contains(&word.as_str()));

        let mut args: Vec<String> = runner.opening.iter().map(|&word| word.into()).collect();
        if let (Some(flag), Some(source)) = (runner.source_flag, self.private_source(&runner)) {
            args.extend([flag.into(), source.as_str().trim_end_matches('/').into()]);
        }
        if route == Route::Oci {
            // A container gets only the variables that are named.
            for name in env.keys().filter(|name| !own.contains(name)) {
                args.extend(["-e".into(), name.clone()]);
            }
        }
        // Some authors name the package among the runner's arguments, as in `--from PACKAGE PROGRAM`.
        match own
            .iter_mut()
            .find(|word| **word == self.identifier || **word == pinned)
        {
            Some(word) => *word = pinned,
            None => own.push(pinned),
        }
        args.extend(own);

        let for_server = filler.words(&self.package_arguments, false);
        if route == Route::Nuget && !for_server.is_empty() {
            args.push("--".into());
        }
        args.extend(for_server);
        Ok(json!({"command": self.runner(), "args": args, "env": env}))
    }

    fn pinned(&self, route: Route, servers_version: &str) -> Result<String, Error> {
        let name = &self.identifier;
        // A runner also takes a URL or a repository here, which no version would pin.
        let is_address =
            route != Route::Oci && (name.contains([':', '#', '?']) || name.rfind('@') > Some(0));
        if is_address
            || name.is_empty()
            || name.starts_with('-')
            || name.contains(char::is_whitespace)
        {
            return Err(Error(format!(
                "\"{name}\" in its server.json is no name of a package"
            )));
        }
        let mut image = name.clone();
        if route == Route::Oci {
            let host = self
                .private_source(&route.runner())
                .map(|source| source.authority().to_owned());
            if let Some(host) = host.filter(|host| !name.starts_with(host)) {
                image = format!("{host}/{name}");
            }
            let has_tag = name
                .rsplit('/')
                .next()
                .is_some_and(|last| last.contains(':'));
            if let Some(untagged) = image.strip_suffix(":latest") {
                image = untagged.into();
            } else if has_tag {
                return Ok(image);
            }
        }

        let is_exact = |version: &&str| {
            version.contains(|c: char| c.is_ascii_digit())
                && version
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || ".-+_".contains(c))
        };
        let Some(version) = self
            .version
            .as_deref()
            .filter(is_exact)
            .or(Some(servers_version).filter(is_exact))
        else {
            return Err(Error(format!(
                "its server.json gives {name} no exact version"
            )));
        };
        Ok(match route {
            Route::Oci => format!("{image}:{version}"),
            _ => format!("{name}@{version}"),
        })
    }

    /// A package of the same name in the public registry would be a stranger's.
    fn private_source(&self, runner: &Runner) -> Option<Url> {
        let source = Url::parse(self.registry_base_url.as_ref()?).ok()?;
        let labels: Vec<&str> = source.host_str()?.split('.').collect();
        let is_public = match labels[..] {
            [name, "org" | "io"]
            | [
                "api" | "index" | "registry" | "registry-1" | "www",
                name,
                "org" | "io",
            ] => name == runner.public_source,
            _ => false,
        };
        (!is_public).then_some(source)
    }
}
