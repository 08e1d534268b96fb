CARGO ?= cargo

.PHONY: demo test prove mutants netlist bitstream fuzz soak lint install

# Installs what a simulation needs, then runs the vector adder.
demo:
	./setup sim
	$(CARGO) run --release --locked -- run examples/vector-add/system.toml

# The tests share one cache of models and firmware, apart from the user's own.
test: export RANKWIRE_CACHE ?= $(CURDIR)/target/cache
test:
	./setup
	$(CARGO) test --workspace --locked --features mpi
	$(CARGO) test --workspace --locked --features mpi --test system install:: -- --ignored

# The proofs of docs/proofs.md, of which `make test` runs only the quickest.
prove:
	./setup
	$(CARGO) test --locked --test system proofs:: -- --include-ignored

# Shows that the conformance bench catches faults in the MPE, and lists how it caught each.
mutants:
	./setup sim
	$(CARGO) test --locked -p rankwire-hdl --test mutants -- --ignored --nocapture

# Runs the example on Yosys's netlist, also from random power-up values.
netlist:
	./setup
	$(CARGO) test --locked --test system board::netlist:: -- --ignored

# Follows docs/tutorial.md to its end.
bitstream:
	./setup synth
	$(CARGO) test --locked --test system tutorial:: -- --ignored

# Damages the input of every parser, and sends garbage to a tile's network port.
fuzz: export RANKWIRE_SEEDS ?= 100
fuzz:
	./setup sim
	$(CARGO) test --workspace --locked --tests fuzzed

# Random traffic under the protocol's monitor and random stalls. It prints how many messages went.
soak: export RANKWIRE_SEEDS ?= 25
soak:
	./setup sim
	$(CARGO) test --locked --test system firmware::random_traffic -- --nocapture

lint:
	./setup
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --locked --features mpi -- -D warnings
	$(CARGO) test --workspace --locked --features mpi --test system -- --ignored lint:: surface::

# Puts `rankwire` in Cargo's bin folder.
install:
	./setup sim
	$(CARGO) install --locked --path .
