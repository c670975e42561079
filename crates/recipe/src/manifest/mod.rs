//! `server.json`, in which an author describes a server for registries.

mod input;
mod package;

use std::collections::BTreeMap;
use std::str::FromStr;

use mcptend_config::Host;
use mcptend_launch::find_program;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::input::{Filler, Input};
use self::package::Package;
use crate::recipe::{Error, Recipe, Wishes};

/// The parts of a `server.json` that say how its server is started.
#[derive(Deserialize)]
pub(crate) struct Manifest {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) version: String,
    packages: Option<Vec<Package>>,
    remotes: Option<Vec<Remote>>,
}

#[derive(Deserialize)]
struct Remote {
    #[serde(rename = "type")]
    kind: String,
    url: String,
    #[serde(default)]
    headers: Vec<Input>,
    #[serde(default)]
    variables: BTreeMap<String, Input>,
}

/// One of the ways in which a server may be offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Npm,
    Pypi,
    Oci,
    Nuget,
    Remote,
}

impl FromStr for Route {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "npm" => Ok(Self::Npm),
            "pypi" => Ok(Self::Pypi),
            "oci" => Ok(Self::Oci),
            "nuget" => Ok(Self::Nuget),
            "remote" => Ok(Self::Remote),
            _ => Err("the ways are npm, pypi, oci, nuget and remote"),
        }
    }
}

impl Manifest {
    /// `None` if the data is neither a `server.json`, nor a registry's answer that holds one.
    pub(crate) fn find(data: &Json) -> Option<Result<Self, Error>> {
        let is_one = |data: &&Json| data["packages"].is_array() || data["remotes"].is_array();
        [data, &data["server"]]
            .into_iter()
            .find(is_one)
            .map(Self::read)
    }

    pub(crate) fn read(data: &Json) -> Result<Self, Error> {
        Self::deserialize(data)
            .map_err(|error| Error(format!("its server.json cannot be read: {error}")))
    }

    /// Unless `wishes` name a route, it takes the first package whose runner is installed, or else a remote server.
    pub(crate) fn recipe(&self, wishes: &Wishes, host: &Host) -> Result<Recipe, Error> {
        let is_wanted = |route| wishes.route.is_none_or(|wanted| wanted == route);
        let mut packages: Vec<&Package> = self.packages.iter().flatten().collect();
        packages.retain(|package| package.route().is_some_and(is_wanted));
        let is_installed = |package: &&&Package| {
            find_program(package.runner(), &host.env, &host.cwd)
                .found()
                .is_some()
        };
        let remotes = self
            .remotes
            .iter()
            .flatten()
            .filter(|_| is_wanted(Route::Remote));
        // Every agent speaks Streamable HTTP, and not every one SSE.
        let remote = remotes.min_by_key(|remote| remote.kind == "sse");

        let mut filler = Filler::new(wishes);
        let entry = match (packages.iter().find(is_installed), remote, packages.first()) {
            (Some(package), ..) | (None, None, Some(package)) => {
                package.entry(&self.version, &mut filler)?
            }
            (None, Some(remote), _) => remote.entry(&mut filler),
            (None, None, None) => return Err(self.has_no_route()),
        };
        let mut recipe = filler.into_recipe(entry);
        recipe.name = self.name.rsplit('/').next().map(str::to_owned);
        Ok(recipe)
    }

    fn has_no_route(&self) -> Error {
        let mut offers: Vec<String> = self.packages.iter().flatten().map(Package::label).collect();
        offers.extend(self.remotes.iter().flatten().map(|_| "remote".into()));
        if offers.is_empty() {
            return Error(format!(
                "{} names no package and no URL; see its README",
                self.name
            ));
        }
        Error(format!(
            "{} is offered only as {}; mcptend adds npm, pypi, oci and nuget packages on stdio, and remote servers",
            self.name,
            offers.join(", ")
        ))
    }
}

impl Remote {
    fn entry(&self, filler: &mut Filler<'_>) -> Json {
        let url = filler.template(&self.url, &self.variables, false);
        json!({"type": self.kind, "url": url, "headers": filler.pairs(&self.headers)})
    }
}

#[cfg(test)]
mod tests {
    use mcptend_launch::Variables;

    use super::*;

    fn recipe(offers: Json, wishes: &Wishes) -> Result<Recipe, Error> {
        let mut data = offers;
        data["name"] = "example.notes/notes".into();
        data["version"] = "2.0.0".into();
        let host = Host {
            env: Variables::from_iter([("PATH", "/nowhere")]),
            ..Host::current().unwrap()
        };
        let mut recipe = Manifest::read(&data)?.recipe(wishes, &host)?;
        recipe.adapt(wishes, &host)?;
        Ok(recipe)
    }

    fn line(package: Json) -> String {
        let entry = match recipe(json!({ "packages": [package] }), &Wishes::default()) {
            Ok(recipe) => recipe.entry,
            Err(error) => return error.to_string(),
        };
        let words = [&entry["command"]]
            .into_iter()
            .chain(entry["args"].as_array().unwrap());
        Vec::from_iter(words.filter_map(Json::as_str)).join(" ")
    }

    #[test]
    fn a_package_comes_only_from_the_named_source_in_one_version() {
        let own = json!({"registryType": "pypi", "identifier": "b", "registryBaseUrl": "https://pypi.internal"});
        assert!(line(own).contains("https://pypi.internal"));
        assert!(
            line(json!({"registryType": "oci", "identifier": "a/b:latest"}))
                .ends_with(" a/b:2.0.0")
        );
        assert!(
            line(json!({"registryType": "npm", "identifier": "b@git:a/b#"}))
                .contains("no name of a package")
        );
    }

    #[test]
    fn a_secret_that_is_given_by_name_is_known_as_one() {
        let password = json!({"type": "positional", "valueHint": "word", "isRequired": true, "isSecret": true});
        let package =
            json!({"registryType": "npm", "identifier": "b", "packageArguments": [password]});
        let mut recipe = recipe(json!({"packages": [package]}), &Wishes::default()).unwrap();
        assert!(recipe.fill_by_name("word", "${input:word}").is_err());
        recipe.fill_by_name("word", "swordfish").unwrap();
        assert_eq!(recipe.given_secrets.last().unwrap().expose(), "swordfish");
    }

    #[test]
    fn each_kind_of_package_is_pinned() {
        let word = |value: &str| json!({"type": "positional", "value": value});
        let flag = |name: &str| json!({"type": "named", "name": name});
        for (package, expected) in [
            (
                json!({"registryType": "npm", "identifier": "@a/b", "version": "1.2.3"}),
                "npx -y @a/b@1.2.3",
            ),
            (
                json!({"registryType": "npm", "identifier": "b", "version": "latest", "runtimeHint": "rm", "runtimeArguments": [word("-y")]}),
                "npx -y b@2.0.0",
            ),
            (
                json!({"registryType": "npm", "identifier": "b", "registryBaseUrl": "https://own.example"}),
                "npx -y --registry https://own.example b@2.0.0",
            ),
            (
                json!({"registryType": "pypi", "identifier": "b", "runtimeArguments": [word("--from"), word("b"), word("b-mcp")]}),
                "uvx --from b@2.0.0 b-mcp",
            ),
            (
                json!({"registryType": "nuget", "identifier": "B", "packageArguments": [word("mcp")]}),
                "dnx --yes B@2.0.0 -- mcp",
            ),
            (
                json!({"registryType": "oci", "identifier": "own.example:5000/b", "runtimeArguments": [word("run"), flag("--rm")]}),
                "docker run -i --rm own.example:5000/b:2.0.0",
            ),
            (
                json!({"registryType": "oci", "identifier": "a/b:1", "environmentVariables": [{"name": "K", "isRequired": true}, {"name": "L"}]}),
                "docker run -i --rm -e K a/b:1",
            ),
        ] {
            assert_eq!(line(package), expected);
        }
        assert!(
            line(json!({"registryType": "npm", "identifier": "--call=x"}))
                .contains("no name of a package")
        );
        assert!(line(json!({"registryType": "mcpb", "identifier": "b"})).contains("only as mcpb"));
        assert!(
            line(json!({"registryType": "npm", "identifier": "b", "transport": {"type": "sse"}}))
                .contains("npm over sse")
        );
    }

    #[test]
    fn what_is_required_becomes_a_blank_and_what_is_optional_is_left_out() {
        let arguments = json!([
            {"type": "named", "name": "--mode", "default": "read"},
            {"type": "named", "name": "--port", "format": "number"},
            {"type": "named", "name": "--write", "format": "boolean", "default": "false"},
            {"type": "named", "name": "--mount", "value": "src={from},{other}", "variables": {"from": {"isRequired": true}}},
            {"type": "positional", "valueHint": "folder", "isRequired": true},
        ]);
        assert_eq!(
            line(json!({"registryType": "pypi", "identifier": "b", "packageArguments": arguments})),
            "uvx b@2.0.0 --mode read --mount src=${input:from},{other} ${input:folder}"
        );
    }

    #[test]
    fn a_remote_server_is_taken_where_no_runner_is_installed() {
        let offers = json!({
            "packages": [{"registryType": "npm", "identifier": "b"}],
            "remotes": [
                {"type": "sse", "url": "https://a.example/sse"},
                {"type": "streamable-http", "url": "https://{region}.a.example/mcp",
                 "variables": {"region": {"choices": ["eu", "us"]}}, "headers": [{"name": "X-Team"}]},
            ],
        });
        let in_region = |region: &str| Wishes {
            values: vec![
                ("region".into(), region.into()),
                ("X-Team".into(), "red".into()),
            ],
            ..Wishes::default()
        };
        assert_eq!(
            Json::from(recipe(offers.clone(), &in_region("eu")).unwrap().entry),
            json!({"type": "streamable-http", "url": "https://eu.a.example/mcp", "headers": {"X-Team": "red"}})
        );
        assert!(recipe(offers.clone(), &in_region("mars")).is_err());
        let by_npm = Wishes {
            route: Some(Route::Npm),
            ..Wishes::default()
        };
        assert_eq!(recipe(offers, &by_npm).unwrap().entry["command"], "npx");
    }
}
