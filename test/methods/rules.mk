TEST_PROGRAMS += .build/test/kill.so

.build/test/kill.so: test/methods/kill.c
	$(call step,CC) $(CC) -std=c17 -D_GNU_SOURCE $(WARNINGS) -O2 -shared -fPIC -o $@ $<
