"""The GitHub Action: inputs in; annotations, summary and outputs out."""
