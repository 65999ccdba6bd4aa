# Libraries that stand in for NVIDIA's driver and for a faulty OpenBLAS.
DRIVER := .build/test/driver/libcuda.so.1 .build/test/driver/libnvidia-ml.so.1
TEST_PROGRAMS += $(DRIVER) .build/test/blas/libopenblas.so.0

$(DRIVER): test/driver/driver.c
.build/test/blas/libopenblas.so.0: test/driver/miscomputing-blas.c
$(DRIVER) .build/test/blas/libopenblas.so.0: $(SETTINGS)
	$(call step,LINK) $(CC) $(C_FLAGS) -shared -fPIC -o $@ $(filter %.c,$^)
