# Plots the table that `gpuleash-bench neighbour` prints.
# usage: gnuplot -c tests/bench/neighbour.gp TABLE > neighbour.svg
set terminal svg size 820,420 font "sans,13" background "white"
set datafile separator ","
set border 3 linecolor "#888888"
set tics nomirror
set grid linecolor "#dddddd"
set key outside right top reverse Left
set xlabel "the job's speed ÷ uncut and alone"
set ylabel "the neighbour's frame time, p99 (ms)"
set xrange [0:0.8]
set yrange [0:*]
set offsets 0, 0, 2, 0
rows(series) = sprintf("< grep '^%s,' '%s'", series, ARG1)
stats rows("alone") using 4 nooutput
plot STATS_max with lines dashtype 2 linecolor "#555555" title "the neighbour alone", \
     rows("uncut") using 3:4 with linespoints pointtype 5 linecolor "#c9302c" title "uncut, paced to a cap", \
     rows("2ms") using 3:4 with linespoints pointtype 7 linecolor "#1766c9" title "2 ms slices", \
     rows("1ms") using 3:4 with linespoints pointtype 9 linecolor "#0e8a74" title "1 ms slices", \
     rows("500us") using 3:4 with linespoints pointtype 11 linecolor "#8a4fc9" title "0.5 ms slices", \
     rows("auto") using 3:4 with points pointtype 13 pointsize 1.6 linecolor "#d9730d" title "cap auto", \
     rows("uncut") using 3:4:("cap ".strcol(2)) with labels offset 0,0.9 font ",10" textcolor "#555555" notitle
