# `sam build` runs this to make the layers. Bytecode is tied to a Python version, so it takes Lambda's.
PYTHON ?= python3.13

.PHONY: build-SharedLayer build-TelemetryLayer
build-SharedLayer:
	$(PYTHON) build_layer.py shared "$(ARTIFACTS_DIR)"

build-TelemetryLayer:
	$(PYTHON) build_layer.py telemetry "$(ARTIFACTS_DIR)"
