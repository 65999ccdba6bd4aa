# Real servers for the tests of campaigns, which start them in network namespaces of their own. Without them those
# tests skip, so a user's `make deps` does not bring them.
SERVER_PACKAGES := openssh-server slurmctld slurmd slurm-client munge

.PHONY: test-servers

## test-servers: install sshd and Slurm, with their services off; without them their tests are skipped
test-servers: | $(AFTER_DEPS)
	@test/campaign/servers.sh $(SERVER_PACKAGES)
