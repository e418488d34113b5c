- id: inktrace
  name: inktrace
  description: Scores the code and prose that a commit or a push adds.
  entry: inktrace-precommit
  language: python
  stages: [pre-commit, pre-push, manual]
  require_serial: true # one verdict needs all the files in one process
  verbose: true # advice comes with exit status 0, which pre-commit would hide
  minimum_pre_commit_version: 3.2.0

- id: inktrace-disclosure
  name: inktrace disclosure
  description: Reads what the commit message declares about AI, and applies the project's policy.
  entry: inktrace-precommit --commit-msg
  language: python
  stages: [commit-msg]
  always_run: true # the project's `files` and `exclude` are about sources, not the message
  verbose: true
  minimum_pre_commit_version: 3.2.0
