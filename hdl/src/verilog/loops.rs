//! Finds combinational loops, through children too.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::{astar, kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use super::Fault;
use super::names::is_word_character;
use super::netlist::{Netlist, Role};

/// A node for each net, and an edge to each net that it feeds within a cycle.
type Graph = DiGraph<(), ()>;

/// Refuses a loop, or else lists the pairs of an input and an output that logic alone connects.
pub(super) fn check(netlist: &Netlist) -> Result<Vec<(usize, usize)>, Fault> {
    let graph = graph(netlist);
    let order = toposort(&graph, None).map_err(|_| Fault::Loop(a_loop(netlist, &graph)))?;

    let mut inputs = vec![BTreeSet::new(); graph.node_count()];
    let ports =
        |role| (netlist.ports().enumerate()).filter(move |&(_, n)| netlist.nets[n].role == role);
    for (port, net) in ports(Role::Input) {
        inputs[net].insert(port);
    }
    for node in order {
        let reaching = inputs[node.index()].clone();
        for fed in graph.neighbors(node) {
            inputs[fed.index()].extend(&reaching);
        }
    }
    let paths = ports(Role::Output)
        .flat_map(|(output, net)| inputs[net].iter().map(move |&input| (input, output)));
    Ok(paths.collect())
}

fn graph(netlist: &Netlist) -> Graph {
    let mut edges = Vec::new();
    for net in 0..netlist.nets.len() {
        let mut sources = BTreeSet::new();
        netlist.for_each_read(net, &mut |source| _ = sources.insert(source));
        edges.extend(sources.into_iter().map(|source| (source, net)));
    }
    for instance in &netlist.instances {
        let paths = instance.block.paths.iter();
        edges.extend(paths.map(|&(from, to)| (instance.nets[from], instance.nets[to])));
    }
    let mut graph = Graph::new();
    let nodes: Vec<_> = netlist.nets.iter().map(|_| graph.add_node(())).collect();
    for (from, to) in edges {
        graph.add_edge(nodes[from], nodes[to], ());
    }
    if let Some(text) = &netlist.literal {
        let ports = netlist
            .ports()
            .map(|net| (netlist.nets[net].name.as_str(), nodes[net]));
        add_assignments(&mut graph, ports.collect(), text);
    }
    graph
}

/// Literal Verilog is taken to be combinational in its `assign` and `wire` statements only.
fn add_assignments<'a>(graph: &mut Graph, mut nodes: BTreeMap<&'a str, NodeIndex>, text: &'a str) {
    let words = |text: &'a str| {
        let words = text.split(|c| !is_word_character(c));
        words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
    };
    for statement in text.split(';') {
        let Some((left, right)) = statement.split_once('=') else {
            continue;
        };
        let mut declared = words(left).skip_while(|word| !matches!(*word, "assign" | "wire"));
        if let Some(target) = declared.find(|word| !matches!(*word, "assign" | "wire" | "signed")) {
            for source in words(right).filter(|&source| source != target) {
                let [from, to] = [source, target]
                    .map(|name| *nodes.entry(name).or_insert_with(|| graph.add_node(())));
                graph.add_edge(from, to, ());
            }
        }
    }
}

/// The signals around one of the graph's loops.
fn a_loop(netlist: &Netlist, graph: &Graph) -> Vec<String> {
    let around = kosaraju_scc(graph).into_iter().find_map(|component| {
        let start = *component.iter().min()?;
        let mut inside = graph.neighbors(start).filter(|n| component.contains(n));
        astar(graph, inside.next()?, |n| n == start, |_| 1, |_| 0)
    });
    let nodes = around.map(|(_, nodes)| nodes).unwrap_or_default();
    let nets = nodes.iter().filter_map(|n| netlist.nets.get(n.index()));
    let mut paths: Vec<_> = nets.map(|net| net.path.clone()).collect();
    paths.dedup();
    paths
}
