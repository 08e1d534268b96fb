// The fastest way to clock a model, against which `rankwire bench` measures the simulator.
#include "Vmodel.h"

RANKWIRE_FUNCTION(bare_loop) {
    Vmodel& model = *rankwire::state<Vmodel*>();
    for (uint64_t cycles = call.argument(0); cycles; cycles--) {
        model.clk = 0;
        model.eval();
        model.clk = 1;
        model.eval();
    }
    return 0;
}
