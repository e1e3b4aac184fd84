//! A learner's progress, and their own attempts at a fix.
