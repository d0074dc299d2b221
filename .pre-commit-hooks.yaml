- id: validate-pdn
  name: validate PDN
  description: Replay the games, and fail on any error.
  entry: draughts-core validate
  language: python
  files: (?i)\.pdn$

- id: format-pdn
  name: format PDN
  description: Rewrite the games as PDN 3.0.
  entry: draughts-core format --in-place
  language: python
  files: (?i)\.pdn$
