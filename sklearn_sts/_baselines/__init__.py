"""Published baselines: a CNN, InferSent and skip-thoughts. Nothing uses them."""
