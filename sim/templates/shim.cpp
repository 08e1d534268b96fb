// The part of the shim that knows the model's ports.

#include "{{ prefix }}.h"
{%- if let Some(waves) = waves %}
#include "{{ waves.header() }}"
{%- endif %}

namespace {

struct Shim final : rankwire::Design {
    {{ prefix }} model;

    Shim(VerilatedContext* context, const char* name) : model{context, name} {}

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

namespace rankwire {
{%- if prefix == self::WHOLE %}

Design* make_design(VerilatedContext* context) {
    context->traceEverOn({{ waves.is_some() }});
    Shim* const shim = new Shim{context, "TOP"};
    state<Vmodel*>() = &shim->model;
    return shim;
}
{%- else %}

Design* make_{{ prefix }}(VerilatedContext* context, const char* name) { return new Shim{context, name}; }
{%- endif %}

}  // namespace rankwire
