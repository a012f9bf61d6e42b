rules:
  self-repository:
    # actionlint checks the inputs of `uses: ./`, and act runs it.
    ignore: [action.yml]
