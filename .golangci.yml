version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - depguard
  settings:
    # Imports point one way, down these layers. Tests may reach up, to make their fixtures.
    #   5  cmd
    #   4  pipeline, train, internal/server
    #   3  index, generate
    #   2  ingest, parse, keywords, synonyms, shard
    #   1  syntax, sse
    # Each rule covers the files of a layer and of all below it, and denies the layer above.
    depguard:
      rules:
        layer-1:
          files: ["${base-path}/{syntax,sse}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/ingest
            - pkg: github.com/phrasemill/phrasemill/parse
            - pkg: github.com/phrasemill/phrasemill/keywords
            - pkg: github.com/phrasemill/phrasemill/synonyms
            - pkg: github.com/phrasemill/phrasemill/shard
        layer-2:
          files: ["${base-path}/{syntax,sse,ingest,parse,keywords,synonyms,shard}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/index
            - pkg: github.com/phrasemill/phrasemill/generate
        # The top layer's packages are for commands alone, so pipeline and train meet only in shards.
        layers-3-and-4:
          files: ["$all", "!${base-path}/{cmd,bench,examples}/**", "!$test"]
          deny:
            - pkg: github.com/phrasemill/phrasemill/pipeline$
            - pkg: github.com/phrasemill/phrasemill/train$
            - pkg: github.com/phrasemill/phrasemill/internal/server$
            - pkg: github.com/phrasemill/phrasemill/cmd

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
