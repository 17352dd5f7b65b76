//! Which account Gemini CLI would charge, and what it needs to reach it.

use terret_core::{Account, Launcher, Obstacle, PrepareError, Request, digest, endpoint_host};

use super::variables::{self, Variables};
use super::{google_login, signed_out};
use crate::settings::Settings;

const GEMINI_KEY: &str = "GEMINI_API_KEY";
const VERTEX_KEY: &str = "GOOGLE_API_KEY";
const GATEWAY: &str = "GOOGLE_GEMINI_BASE_URL";
const KEY_FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const ENDPOINTS: [&str; 3] = [GATEWAY, "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"];
const PROJECTS: [&str; 2] = ["GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID"];

/// This choice of model, which is the default, would first send the input to a second model that picks one.
const AUTOMATIC: &str = "auto";

/// What goes with any way to sign in.
const GENERAL: [&str; 6] = [
    "GEMINI_MODEL",
    "GEMINI_CLI_CUSTOM_HEADERS",
    "GEMINI_API_KEY_AUTH_MECHANISM",
    "GOOGLE_GENAI_API_VERSION",
    "HTTPS_PROXY",
    "NO_PROXY",
];

/// Without a setting, the first of these that is set chooses the way to sign in.
const SELECTORS: [(&str, Method); 6] = [
    ("GOOGLE_GENAI_USE_GCA", Method::Google),
    ("GOOGLE_GENAI_USE_VERTEXAI", Method::Vertex),
    (GATEWAY, Method::Key),
    (GEMINI_KEY, Method::Key),
    ("CLOUD_SHELL", Method::Machine),
    ("GEMINI_CLI_USE_COMPUTE_ADC", Method::Machine),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Key,
    Google,
    Vertex,
    /// The identity of a Google Cloud machine.
    Machine,
}

impl Method {
    pub(super) fn setting(self) -> &'static str {
        match self {
            Self::Key => "gemini-api-key",
            Self::Google => "oauth-personal",
            Self::Vertex => "vertex-ai",
            Self::Machine => "compute-default-credentials",
        }
    }

    fn named(setting: &str) -> Option<Self> {
        match setting {
            "gateway" => Some(Self::Key),
            "cloud-shell" => Some(Self::Machine),
            _ => [Self::Key, Self::Google, Self::Vertex, Self::Machine]
                .into_iter()
                .find(|method| method.setting() == setting),
        }
    }

    fn reads(self, name: &str) -> bool {
        let own = match self {
            Self::Key => name == GEMINI_KEY || name == GATEWAY,
            Self::Vertex => {
                [VERTEX_KEY, KEY_FILE, "GOOGLE_CLOUD_LOCATION", "GOOGLE_VERTEX_BASE_URL"].contains(&name)
            }
            Self::Google | Self::Machine => name.starts_with("CODE_ASSIST_"),
        };
        let selects = SELECTORS.contains(&(name, self));
        own || selects || GENERAL.contains(&name) || (self != Self::Key && PROJECTS.contains(&name))
    }
}

pub(super) struct Login {
    pub(super) method: Method,
    pub(super) variables: Variables,
    pub(super) model: String,
    pub(super) account: Account,
}

impl Login {
    pub(super) fn find(launcher: Launcher, agreed: Option<&Account>) -> Result<Self, PrepareError> {
        let settings = Settings::read(launcher.installation, None);
        let method = match settings.get("/security/auth/selectedType").as_str() {
            Some(setting) => Method::named(setting),
            None => selected_by_variable(launcher, agreed),
        };
        let method = method.ok_or_else(signed_out)?;
        let (mut variables, mut names) = variables::read(launcher, agreed, |name| method.reads(name));
        // A proxy is no part of the account. The runner passes the shell's on by itself.
        variables.retain(|name, _| !name.ends_with("_PROXY") || launcher.host.variable(name).is_none());
        names.retain(|name| !name.ends_with("_PROXY"));
        let mut agreed_keys =
            agreed.iter().flat_map(|agreed| &agreed.variables).filter(|name| name.ends_with("_KEY"));
        if let Some(name) = agreed_keys.find(|name| method.reads(name) && !variables.contains_key(*name)) {
            let remedy = format!("set {name}, or put it in the .env file of Gemini CLI's folder");
            return Err(PrepareError::blocked(Obstacle::Login, format!("{name} is not set"), remedy));
        }

        let first =
            |names: &[&'static str]| names.iter().find_map(|&name| Some((name, variables.get(name)?)));
        let credential = first(&[GEMINI_KEY, VERTEX_KEY, KEY_FILE]);
        let payer = match (credential, method) {
            (Some((name, _)), _) => format!("the key in {name}"),
            (None, Method::Key) => "the key stored in Gemini CLI".to_owned(),
            (None, Method::Google) => google_login::describe(&launcher.installation.home)?,
            (None, Method::Vertex) => "your default Google Cloud credentials".to_owned(),
            (None, Method::Machine) => "this machine's Google Cloud identity".to_owned(),
        };
        let project =
            first(&PROJECTS).map(|(_, project)| format!(", in project {project}")).unwrap_or_default();
        let usual = if method == Method::Vertex { "Vertex AI" } else { "Google" };
        let provider = first(&ENDPOINTS).map_or(usual, |(_, url)| endpoint_host(url));
        let label = format!("{payer}{project}, at {provider}");
        let key = credential.map_or("", |(_, key)| key.as_str());
        let fingerprint = digest([&label, method.setting(), key]);

        let chosen =
            variables.get("GEMINI_MODEL").map(String::as_str).or(settings.get("/model/name").as_str());
        let model = chosen.filter(|model| !model.starts_with(AUTOMATIC)).unwrap_or("flash").to_owned();
        Ok(Self { method, variables, model, account: Account::new(label, fingerprint, names) })
    }

    /// The same login, for the model that the request names.
    pub(super) fn with_choice_of(self, request: &Request) -> Result<Self, PrepareError> {
        match request.chosen_model()? {
            None => Ok(self),
            Some(model) if model.starts_with(AUTOMATIC) => Err(PrepareError::blocked(
                Obstacle::CannotIsolate,
                format!("with the model `{model}`, Gemini CLI would make two calls for one"),
                "choose another with `terret config set`, such as `flash`",
            )),
            Some(model) => Ok(Self { model: model.to_owned(), ..self }),
        }
    }
}

fn selected_by_variable(launcher: Launcher, agreed: Option<&Account>) -> Option<Method> {
    let (set, _) =
        variables::read(launcher, agreed, |name| SELECTORS.iter().any(|(known, _)| *known == name));
    let selects = |(name, method): &(&str, Method)| {
        set.get(*name).is_some_and(|value| *method == Method::Key || value == "true")
    };
    SELECTORS.into_iter().find(selects).map(|(_, method)| method)
}
