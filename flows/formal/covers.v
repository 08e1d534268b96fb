// Makes each cover an assertion that it is never reached, for a model checker to refute.
module \$cover (input A, EN);
\$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
