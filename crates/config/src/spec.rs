//! An entry as it is written, in terms that are the same for every agent.

use std::time::Duration;

use crate::coerce::as_text;
use crate::profile::{Kind, Limits, Role, Schema, Winner};
use crate::{Keys, Member, Node, Span, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    pub keys: Keys,
    pub span: Span,
}

/// A text before its references are filled in.
#[derive(Clone, PartialEq)]
pub struct Written {
    pub text: String,
    pub place: Place,
}

/// A key of the entry, and what the agent takes it for.
#[derive(Clone, Debug)]
pub struct Field {
    pub role: Option<Role>,
    /// Its span is the key's.
    pub place: Place,
    pub node: Node,
}

#[derive(Clone, Default)]
pub struct Spec {
    /// `None` if nothing says how to reach the server.
    pub kind: Option<Kind>,
    pub command: Option<Written>,
    pub args: Vec<Written>,
    /// The name is the last key of each place. The same goes for `headers` and `header_variables`.
    pub env: Vec<Written>,
    /// Variables that the entry sets to null.
    pub removed_env: Vec<String>,
    pub forwarded_env: Vec<Written>,
    pub stored_env: Vec<Written>,
    pub env_file: Option<Written>,
    pub cwd: Option<Written>,
    pub url: Option<Written>,
    pub headers: Vec<Written>,
    pub header_command: Option<Written>,
    pub bearer_variable: Option<Written>,
    pub header_variables: Vec<Written>,
    pub start_limit: Option<Duration>,
    pub is_off: bool,
    pub allowed_tools: Option<Vec<Written>>,
    pub denied_tools: Vec<Written>,
    /// In those two lists, `*` is a name like any other.
    pub lists_tools_literally: bool,
    pub fields: Vec<Field>,
    pub flaws: Vec<Flaw>,
}

/// A way in which an entry does not fit its agent's schema.
#[derive(Clone, Debug)]
pub enum Flaw {
    NotAnObject(&'static str),
    WrongType {
        role: Role,
        place: Place,
        expected: &'static str,
        found: Node,
    },
    UnknownType(Place, String),
    MissingType,
    /// It has no command and no URL, or not the one that its type needs.
    NoTransport,
    MissingKey(String),
    /// A field that is not allowed at all, or not beside the others.
    Misplaced(Place),
}

impl Spec {
    /// `keys` lead to the entry.
    pub(crate) fn read(node: &Node, keys: &Keys, schema: &Schema) -> Self {
        let spec = Self {
            lists_tools_literally: *schema.lists_tools_literally,
            ..Self::default()
        };
        let mut reader = Reader {
            spec,
            schema,
            declared: None,
            is_http_only: false,
        };
        if node.is_map() {
            reader.read_fields(node, keys);
            reader.settle_kind(node);
        } else {
            reader.spec.flaws.push(Flaw::NotAnObject(node.kind()));
        }
        reader.spec
    }

    pub fn field(&self, role: Role) -> Option<&Field> {
        self.fields.iter().find(|field| field.role == Some(role))
    }

    pub fn is_remote(&self) -> bool {
        self.kind.is_some_and(Kind::is_remote)
    }

    pub fn offers_tool(&self, name: &str) -> bool {
        let is_meant =
            |listed: &str| listed == name || (listed == "*" && !self.lists_tools_literally);
        let lists = |tools: &[Written]| tools.iter().any(|tool| is_meant(&tool.text));
        self.allowed_tools.as_deref().is_none_or(lists) && !lists(&self.denied_tools)
    }
}

impl Written {
    /// The name of a variable or a header.
    pub fn name(&self) -> &str {
        self.place.keys.name()
    }
}

struct Reader<'a> {
    spec: Spec,
    schema: &'a Schema,
    declared: Option<Kind>,
    is_http_only: bool,
}

impl Reader<'_> {
    fn read_fields(&mut self, node: &Node, keys: &Keys) {
        for Member {
            key,
            key_span,
            node,
        } in node.effective_members()
        {
            let keys = keys.and(key.as_str());
            if node.is_map() && self.schema.nested.contains(key) {
                self.read_fields(node, &keys);
                continue;
            }
            let role = match self.schema.role_of(key) {
                // Some agents take `command` in both forms.
                Some(Role::Command)
                    if node.is_list() && self.schema.key_for(Role::CommandLine) == Some(key) =>
                {
                    Some(Role::CommandLine)
                }
                role => role,
            };
            let is_left_blank = node.is_null()
                && match role {
                    Some(Role::Command | Role::Url) => true,
                    Some(Role::Cwd) => !*self.schema.rejects_null_cwd,
                    _ => !*self.schema.needs_text || *self.schema.coerces,
                };
            if let Some(role) = role.filter(|_| !is_left_blank) {
                self.read_field(role, node, &keys, *key_span);
            }
            self.spec.fields.push(Field {
                role,
                place: Place {
                    keys,
                    span: *key_span,
                },
                node: node.clone(),
            });
        }
    }

    fn read_field(&mut self, role: Role, node: &Node, keys: &Keys, key_span: Span) {
        match role {
            Role::Type => {
                let Some(word) = self.text(role, node, keys) else {
                    return;
                };
                self.declared = self.schema.kind_of(&word.text);
                if self.declared.is_none() && *self.schema.rejects_unknown_type {
                    self.spec
                        .flaws
                        .push(Flaw::UnknownType(word.place, word.text));
                }
            }
            Role::Command => self.spec.command = self.text(role, node, keys),
            Role::CommandLine => {
                let mut words = self.list(role, node, keys).into_iter();
                self.spec.command = words.next();
                self.spec.args.splice(..0, words);
            }
            Role::Args => {
                let args = self.list(role, node, keys);
                self.spec.args.extend(args);
            }
            Role::Env => self.spec.env = self.map(role, node, keys),
            Role::ForwardedEnv => {
                // An item may also be a table with a `name`.
                let items = node
                    .items()
                    .iter()
                    .map(|item| item.get("name").unwrap_or(item).clone())
                    .collect();
                let names = if node.is_list() {
                    &Node {
                        span: node.span,
                        value: Value::List(items),
                    }
                } else {
                    node
                };
                self.spec.forwarded_env = self.list(role, names, keys);
            }
            Role::StoredEnv => self.spec.stored_env = self.list(role, node, keys),
            Role::EnvFile => self.spec.env_file = self.text(role, node, keys),
            Role::Cwd => self.spec.cwd = self.text(role, node, keys),
            Role::Url if self.is_http_only => {}
            Role::Url | Role::HttpUrl => {
                (self.spec.url, self.is_http_only) =
                    (self.text(role, node, keys), role == Role::HttpUrl)
            }
            Role::Headers => self.spec.headers = self.map(role, node, keys),
            Role::HeaderCommand => self.spec.header_command = self.text(role, node, keys),
            Role::BearerVariable => self.spec.bearer_variable = self.text(role, node, keys),
            Role::HeaderVariables => self.spec.header_variables = self.map(role, node, keys),
            Role::Enabled | Role::Disabled => {
                // YAML 1.1, which Python reads, has more words for a boolean.
                let word = node
                    .text()
                    .filter(|_| !*self.schema.needs_text)
                    .map(|word| !["false", "no", "off"].contains(&&*word.to_lowercase()));
                let flag = self.expect(node.flag().or(word), "true or false", role, node, keys);
                self.spec.is_off |= flag == Some(role == Role::Disabled);
            }
            Role::StartSeconds | Role::StartMillis | Role::Number => {
                let number = self
                    .limit(role, node, keys)
                    .filter(|_| role != Role::Number);
                let seconds = number.map(|number| {
                    if role == Role::StartMillis {
                        number / 1000.0
                    } else {
                        number
                    }
                });
                self.spec.start_limit = seconds
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
                    .or(self.spec.start_limit);
            }
            Role::AllowedTools => {
                let tools = self.list(role, node, keys);
                let is_meant =
                    !tools.is_empty() || (node.is_list() && self.spec.lists_tools_literally);
                self.spec.allowed_tools = is_meant.then_some(tools);
            }
            Role::DeniedTools => self.spec.denied_tools = self.list(role, node, keys),
            Role::Forbidden => self.spec.flaws.push(Flaw::Misplaced(Place {
                keys: keys.clone(),
                span: key_span,
            })),
            Role::Verify | Role::Oauth | Role::BuiltIn | Role::Held | Role::Other => {}
        }
    }

    fn settle_kind(&mut self, node: &Node) {
        let Self {
            spec,
            schema,
            declared,
            is_http_only,
        } = self;
        let is_given = |written: &Option<Written>| {
            written
                .as_ref()
                .is_some_and(|written| !written.text.trim().is_empty())
        };
        let (has_command, has_url) = (is_given(&spec.command), is_given(&spec.url));
        let built_in = spec.field(Role::BuiltIn).map(|field| field.node.flag());
        spec.kind = match *declared {
            _ if built_in == Some(Some(true))
                || (built_in == Some(None) && !has_command && !has_url) =>
            {
                Some(Kind::BuiltIn)
            }
            Some(kind @ (Kind::BuiltIn | Kind::Unprobed)) => Some(kind),
            Some(Kind::Stdio) if has_command => Some(Kind::Stdio),
            Some(kind) if kind.is_remote() && has_url => Some(kind),
            Some(_) if *schema.rejects_unknown_type => None,
            _ if has_command && (!has_url || *schema.both != Winner::Url) => Some(Kind::Stdio),
            _ if has_url => Some(if *is_http_only {
                Kind::Http
            } else {
                *schema.bare_url
            }),
            _ => None,
        };
        if let Some(kind) = spec
            .kind
            .filter(|_| *schema.rejects_unknown_type && *schema.needs_text)
        {
            // The type picks the schema, to which the other transport's fields are unknown keys.
            let is_unread = |role: Role| match role {
                Role::Headers | Role::HeaderCommand => kind == Kind::Stdio,
                Role::Args | Role::Env | Role::Cwd => kind.is_remote(),
                _ => false,
            };
            spec.flaws
                .retain(|flaw| !matches!(flaw, Flaw::WrongType { role, .. } if is_unread(*role)));
        }
        let is_type_flawed = spec.flaws.iter().any(|flaw| {
            matches!(
                flaw,
                Flaw::UnknownType(..)
                    | Flaw::WrongType {
                        role: Role::Type,
                        ..
                    }
            )
        });
        let is_target_flawed = spec.flaws.iter().any(|flaw| {
            matches!(
                flaw,
                Flaw::WrongType {
                    role: Role::Command | Role::CommandLine | Role::Url | Role::HttpUrl,
                    ..
                }
            )
        });
        match spec.kind {
            // A switch alone may stand for a server that some other source defines.
            None if is_target_flawed || (spec.is_off && *schema.both != Winner::Neither) => return,
            None => return spec.flaws.push(Flaw::NoTransport),
            Some(kind)
                if declared.is_none()
                    && !is_type_flawed
                    && (kind == Kind::Invalid || *schema.needs_type) =>
            {
                spec.flaws.push(Flaw::MissingType)
            }
            Some(_) => {}
        }
        let is_process = spec.kind == Some(Kind::Stdio);
        let required = schema
            .required
            .iter()
            .chain(schema.required_with_command.iter().filter(|_| is_process));
        spec.flaws.extend(
            required
                .filter(|key| node.get(key).is_none())
                .cloned()
                .map(Flaw::MissingKey),
        );
        if *schema.both == Winner::Neither {
            let is_misplaced = |role: Role| {
                if is_process {
                    role.is_for_endpoints()
                } else {
                    role.is_for_processes()
                }
            };
            spec.flaws.extend(
                spec.fields
                    .iter()
                    .filter(|field| field.role.is_some_and(is_misplaced))
                    .map(|field| Flaw::Misplaced(field.place.clone())),
            );
        }
    }

    fn expect<T>(
        &mut self,
        value: Option<T>,
        expected: &'static str,
        role: Role,
        node: &Node,
        keys: &Keys,
    ) -> Option<T> {
        if value.is_none() {
            self.spec.flaws.push(Flaw::WrongType {
                role,
                place: Place {
                    keys: keys.clone(),
                    span: node.span,
                },
                expected,
                found: node.clone(),
            });
        }
        value
    }

    fn limit(&mut self, role: Role, node: &Node, keys: &Keys) -> Option<f64> {
        let takes_words = !*self.schema.needs_text || *self.schema.coerces;
        let word = node
            .text()
            .filter(|_| takes_words)
            .and_then(|word| word.parse().ok());
        let number = self.expect(node.number().or(word), "a number", role, node, keys)?;
        let (is_valid, expected) = match *self.schema.limits {
            Limits::Any => return Some(number).filter(|&number| number > 0.0),
            Limits::FromZero => (number >= 0.0, "a number above 0"),
            Limits::PositiveWhole => (
                number > 0.0 && number.fract() == 0.0,
                "a whole number above 0",
            ),
        };
        self.expect(is_valid.then_some(number), expected, role, node, keys)
    }

    fn text(&mut self, role: Role, node: &Node, keys: &Keys) -> Option<Written> {
        let takes_scalars = !*self.schema.needs_text
            && matches!(
                role,
                Role::Args | Role::CommandLine | Role::Env | Role::Headers
            );
        let text = match node.value() {
            Value::Text(text) => Some(text.clone()),
            Value::Number(_) | Value::Flag(_) if takes_scalars => Some(node.to_json().to_string()),
            _ => None,
        };
        let is_coerced =
            *self.schema.coerces && matches!(role, Role::Args | Role::Env | Role::Headers);
        self.expect(text, "a string", role, node, keys)
            .or_else(|| is_coerced.then(|| as_text(node)))
            .map(|text| Written {
                text,
                place: Place {
                    keys: keys.clone(),
                    span: node.span,
                },
            })
    }

    fn list(&mut self, role: Role, node: &Node, keys: &Keys) -> Vec<Written> {
        self.expect(
            node.is_list().then_some(()),
            "a list of strings",
            role,
            node,
            keys,
        );
        node.items()
            .iter()
            .enumerate()
            .filter_map(|(index, item)| self.text(role, item, &keys.and(index)))
            .collect()
    }

    fn map(&mut self, role: Role, node: &Node, keys: &Keys) -> Vec<Written> {
        self.expect(
            node.is_map().then_some(()),
            "an object of strings",
            role,
            node,
            keys,
        );
        if node.is_list() && *self.schema.coerces {
            let numbered = |(index, item): (usize, &Node)| Written {
                text: as_text(item),
                place: Place {
                    keys: keys.and(index.to_string().as_str()),
                    span: item.span,
                },
            };
            return node.items().iter().enumerate().map(numbered).collect();
        }
        let (removed, set): (Vec<_>, Vec<_>) = node
            .effective_members()
            .partition(|member| member.node.is_null() && !*self.schema.needs_text);
        self.spec.removed_env.extend(
            removed
                .iter()
                .filter(|_| role == Role::Env)
                .map(|member| member.key.clone()),
        );
        set.iter()
            .filter_map(|member| self.text(role, &member.node, &keys.and(member.key.as_str())))
            .collect()
    }
}
