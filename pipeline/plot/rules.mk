# Tables and figures, rebuilt from the archives. vk-report itself knows what is out of date.
PACKAGES += libgsl-dev libjansson-dev libgit2-dev gnuplot-nox fonts-liberation
MODULES += gsl jansson libgit2

export RUNS BASELINE DIFFERENCE

.PHONY: report

## report: tables, verdicts and figures for the runs in RESULTS (RUNS=, BASELINE=, DIFFERENCE=)
report: $(BIN)/vk-report
	@$<
