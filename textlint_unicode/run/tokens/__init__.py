"""The tokenizer rules, as passes over the files. `stage` runs them."""
