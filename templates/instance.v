{{ module }} {% if let Some(image) = image %}#(.IMAGE({IMAGES, "{{ image }}"})) {% endif %}{{ name }} (
{%- for (port, value) in connections %}
    .{{ port }}({{ value }}){% if !loop.last %},{% endif %}
{%- endfor %}
);
