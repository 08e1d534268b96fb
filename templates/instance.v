{{ module }} {% for (parameter, value) in parameters %}{% if loop.first %}#({% endif %}.{{ parameter }}({{ value }}){% if loop.last %}) {% else %}, {% endif %}{% endfor %}{{ name }} (
{%- for (port, value) in connections %}
    .{{ port }}({{ value }}){% if !loop.last %},{% endif %}
{%- endfor %}
);
