//! Adapters that are programs: `terret-adapter-NAME`, in any language, speaking JSON Lines on stdio.
//!
//! A program runs only while it, and what it declares, are as they were when the user trusted it.
//! Whatever it does wrong costs that adapter alone.

mod declaration;
mod error;
mod prepare;
mod program;
mod sessions;
mod trust;

use async_trait::async_trait;
use terret_core::{
    ConfigWriter, Harness, HookCodec, Host, Installation, Preparer, Runner, Samples, SessionSource,
    Verification,
};

use self::declaration::Declaration;
pub use self::error::AdapterError;
use self::program::Program;
pub use self::trust::{Pin, TrustStore, on_path};

/// A trusted program, as a harness.
pub struct External {
    declaration: Declaration,
    program: Program,
}

impl External {
    /// What the user trusted.
    pub fn pin(&self) -> &Pin {
        &self.program.pin
    }

    /// The variables that it is given when it prepares.
    pub fn variables(&self) -> &[String] {
        self.declaration.prepare.as_ref().map_or(&[], |prepare| &prepare.variables)
    }

    /// Where it says that its samples are.
    pub fn samples_folder(&self) -> Option<std::path::PathBuf> {
        self.declaration.manifest.samples_folder()
    }

    /// Why it would not be run now, if so. This runs nothing.
    pub fn obstacle(&self) -> Option<AdapterError> {
        self.program.check().err()
    }
}

#[async_trait]
impl Harness for External {
    fn id(&self) -> &str {
        self.declaration.manifest.id()
    }

    fn name(&self) -> &str {
        self.declaration.manifest.name()
    }

    fn answers_to(&self, id: &str) -> bool {
        self.declaration.manifest.answers_to(id)
    }

    fn locate(&self, host: &Host) -> Installation {
        match &self.declaration.read {
            Some(read) => self.declaration.manifest.locate_with(host, read.files.as_ref()),
            None => self.declaration.manifest.locate(host),
        }
    }

    fn is_detected(&self, installation: &Installation) -> bool {
        self.declaration.manifest.is_detected(installation)
    }

    async fn version(&self, installation: &Installation, runner: &Runner) -> Option<String> {
        self.declaration.manifest.version(installation, runner).await
    }

    fn verification(&self) -> Verification {
        self.declaration.manifest.verification()
    }

    fn is_inside(&self, host: &Host) -> bool {
        self.declaration.manifest.is_inside(host)
    }

    fn resume_command(&self, installation: &Installation, id: &str) -> Option<Vec<String>> {
        self.declaration.manifest.resume_command(installation, id)
    }

    fn start_command(&self, installation: &Installation, prompt: &str, file: &str) -> Option<Vec<String>> {
        self.declaration.manifest.start_command(installation, prompt, file)
    }

    fn samples(&self) -> Option<Samples> {
        self.declaration.manifest.samples()
    }

    fn sessions(&self) -> Option<&dyn SessionSource> {
        if self.declaration.read.is_some() { Some(self) } else { self.declaration.manifest.sessions() }
    }

    fn hooks(&self) -> Option<&dyn HookCodec> {
        self.declaration.manifest.hooks()
    }

    fn config(&self) -> Option<&dyn ConfigWriter> {
        self.declaration.manifest.config()
    }

    fn preparer(&self) -> Option<&dyn Preparer> {
        self.declaration.prepare.is_some().then_some(self as _)
    }
}
