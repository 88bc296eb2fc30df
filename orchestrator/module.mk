SOURCES += $(filter-out %/main.c,$(wildcard orchestrator/*/*.c))
ASSETS += orchestrator/report/head.html orchestrator/vm/init.sh $(wildcard orchestrator/cli/completion.*)
ASSETS += $(wildcard orchestrator/verdicts/*.yaml) orchestrator/report/glossary.yaml
