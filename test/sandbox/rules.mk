# confine runs a command in the sandbox; no-namespaces runs one as stock Docker would.
TEST_PROGRAMS += .build/test/confine .build/test/no-namespaces

.build/test/confine .build/test/no-namespaces: .build/test/%: $(OBJ)/test/sandbox/%.c.o $(LIBRARY) | .build/libexec/warden
	$(call step,LINK) $(CC) $(SANITIZERS) -o $@ $^ $(LIBS)

# The tests speak to sockets in Perl, and paste a real library into a kernel.
PACKAGES += perl-base libeigen3-dev
