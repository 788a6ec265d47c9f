//! Remembers, for a day, where code generation had a message. Such a pass has to run again in one piece,
//! so splitting it only wastes time.

use super::context::JobContext;
use crate::cache::store::Store;
use crate::clang::job::Job;
use crate::clang::words::Words;
use crate::fast::fallback::Fallback;

/// What is known about one pass of one source.
pub struct MessageHistory<'a> {
    pub context: &'a JobContext<'a>,
    pub job: &'a Job,
    /// Those of code generation, which the sources of one project share.
    pub words: Words,
}

impl MessageHistory<'_> {
    /// Notes the source as seen, and says why its pass should run in one piece.
    pub fn admit(&self, store: &Store) -> Option<Fallback> {
        if store.has_note(&self.source_key("source with messages")) {
            return Some(Fallback::CodegenMessages);
        }
        let seen = self.source_key("seen source");
        let is_new = !store.has_note(&seen);
        let _ = store.put_note(&seen);
        // Sources that share headers share their messages, and most are compiled only once.
        (is_new && store.has_note(&self.project_key())).then_some(Fallback::MessagesLikely)
    }

    pub fn record_message(&self, store: &Store) {
        let _ = store.put_note(&self.source_key("source with messages"));
        let _ = store.put_note(&self.project_key());
    }

    fn source_key(&self, purpose: &str) -> String {
        let source = self.job.source().map_or(&b""[..], |(_, file)| file);
        self.key(purpose, source)
    }

    fn project_key(&self) -> String {
        self.key("options with messages", b"")
    }

    fn key(&self, purpose: &str, source: &[u8]) -> String {
        let mut key = self.context.key(purpose, self.job);
        for word in self.words.options() {
            key.add(word);
        }
        key.add(source);
        key.digest()
    }
}
