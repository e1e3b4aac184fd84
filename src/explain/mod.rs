//! What each CUDA error code means.
