// The part of the shim that knows the model's ports.

#include "Vmodel.h"
{%- if let Some(waves) = waves %}
#include "{{ waves.header() }}"
{%- endif %}

namespace {

struct Shim final : rankwire::Design {
    Vmodel model;

    explicit Shim(VerilatedContext* context) : model{context} { rankwire::state<Vmodel*>() = &model; }

    void eval() override { model.eval(); }
    void final() override { model.final(); }

    void* port(size_t index) override {
        switch (index) {
        {%- for port in ports %}
        case {{ loop.index0 }}:
            static_assert(sizeof model.{{ port.member }} == {{ port.info.bytes() }}, "Rust expects this size");
            return &model.{{ port.member }};
        {%- endfor %}
        default:
            return nullptr;
        }
    }
    {%- if let Some(waves) = waves %}

    // Made after the model, so closed before it.
    std::unique_ptr<{{ waves.class() }}> waves;

    bool open_waves(const char* path, const std::vector<std::string>& scopes) override {
        waves.reset(new {{ waves.class() }});
        for (const std::string& scope : scopes) waves->dumpvars(99, scope);
        model.trace(waves.get(), 99);
        waves->open(path);
        return waves->isOpen();
    }

    void dump_waves(uint64_t time) override { waves->dump(time); }
    void close_waves() override { waves->close(); }
    void abandon_waves() override { waves.release(); }
    {%- endif %}
};

}  // namespace

rankwire::Design* rankwire::make_design(VerilatedContext* context) {
    context->traceEverOn({{ waves.is_some() }});
    return new Shim{context};
}
