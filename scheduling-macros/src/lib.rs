//! The attributes of scheduling-framework.
