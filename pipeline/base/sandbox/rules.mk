# The warden starts and watches each sandbox. It is never built with sanitizers: it forks, and changes its user.
# It is stripped because a worker can read it, and its debugging data names this tree.
PACKAGES += bubblewrap libseccomp-dev
MODULES += libseccomp
LIBEXEC += .build/libexec/warden

.build/libexec/warden: $(wildcard $(addprefix pipeline/base/sandbox/,warden/*.[ch] family.[ch] plan.h)) $(SETTINGS)
	$(call step,LINK) $(CC) $(C_FLAGS) $(LDFLAGS) -s -o $@ $(filter %.c,$^)

# So that a tool that is built by name works.
$(TOOLS): | .build/libexec/warden
