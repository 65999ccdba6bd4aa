# The warden starts and watches each sandbox. It is never built with sanitizers: it forks, and changes its user.
PACKAGES += bubblewrap libseccomp-dev
MODULES += libseccomp
STANDALONE += pipeline/base/sandbox/warden.c
LIBEXEC += .build/libexec/warden

.build/libexec/warden: $(addprefix pipeline/base/sandbox/,warden.c family.c family.h plan.h) $(SETTINGS)
	$(call step,LINK) $(CC) $(C_FLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

# So that a tool that is built by name works.
$(TOOLS): | .build/libexec/warden
