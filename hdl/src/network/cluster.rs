//! A crossbar on each device, and links between any pairs of them.
//!
//! Routes go up and then down, as in Schroeder and others' Autonet: up is towards the first device,
//! or between devices that are as far from it, towards the earlier. No route goes up after it has
//! gone down, so links never wait for each other in a circle, however they are laid.

use std::collections::VecDeque;

use super::Routing;

/// Crossbars and their links. A crossbar's ports are its ranks in order, and then its links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cluster {
    /// By rank.
    homes: Vec<(usize, usize)>,
    /// For each port of each crossbar: the crossbar and the port at its other end, if it is a link.
    ports: Vec<Vec<Option<(usize, usize)>>>,
    /// The output to take, by the crossbar that a packet is for and then by the one that it is at.
    outputs: Vec<Vec<usize>>,
}

impl Cluster {
    /// `devices` has each rank's, and they are numbered from 0 without a gap. The error is a device
    /// that the links do not join to the first.
    pub fn new(devices: &[usize], links: &[[usize; 2]]) -> Result<Self, usize> {
        let mut ports = vec![Vec::new(); devices.iter().max().map_or(0, |last| last + 1)];
        let mut homes = Vec::new();
        for &device in devices {
            homes.push((device, ports[device].len()));
            ports[device].push(None);
        }
        for &[one, other] in links {
            let [here, there] = [one, other].map(|device| ports[device].len());
            ports[one].push(Some((other, there)));
            ports[other].push(Some((one, here)));
        }

        let mut cluster = Self {
            homes,
            ports,
            outputs: Vec::new(),
        };
        let depths = cluster.depths();
        if let Some(device) = depths.iter().position(Option::is_none) {
            return Err(device);
        }
        let mut from_the_top: Vec<_> = (0..depths.len()).collect();
        from_the_top.sort_by_key(|&device| depths[device]);
        let outputs = (0..depths.len()).map(|goal| cluster.towards(goal, &from_the_top));
        cluster.outputs = outputs.collect();
        Ok(cluster)
    }

    /// Each link of `device`, as its port and the device at its other end.
    fn links(&self, device: usize) -> impl Iterator<Item = (usize, usize)> {
        let ports = self.ports[device].iter().enumerate();
        ports.filter_map(|(port, end)| Some((port, end.as_ref()?.0)))
    }

    /// The fewest links between each device and the first.
    fn depths(&self) -> Vec<Option<usize>> {
        let mut depths = vec![None; self.ports.len()];
        let mut pending = VecDeque::from([(0, 0)]);
        while let Some((device, depth)) = pending.pop_front() {
            if depths[device].is_none() {
                depths[device] = Some(depth);
                pending.extend(self.links(device).map(|(_, next)| (next, depth + 1)));
            }
        }
        depths
    }

    /// Each device's output for `goal`: down if it can get there so, and else up.
    fn towards(&self, goal: usize, from_the_top: &[usize]) -> Vec<usize> {
        // The links to go, and the first. A pass has always settled the devices that it may use.
        let mut ways = vec![None; self.ports.len()];
        ways[goal] = Some((0, 0));
        let mut level = vec![0; ways.len()];
        (from_the_top.iter().zip(0..)).for_each(|(&device, place)| level[device] = place);
        let downwards = from_the_top.iter().rev().map(|&device| (device, true));
        let upwards = from_the_top.iter().map(|&device| (device, false));
        for (device, down) in downwards.chain(upwards) {
            let allowed = self.links(device);
            let allowed = allowed.filter(|&(_, next)| (level[next] > level[device]) == down);
            let best = allowed.filter_map(|(port, next)| Some((ways[next]?.0 + 1, port)));
            ways[device] = ways[device].or(best.min());
        }
        let output = |way: Option<(usize, _)>| way.expect("the first device reaches all").1;
        ways.into_iter().map(output).collect()
    }
}

impl Routing for Cluster {
    fn routers(&self) -> usize {
        self.ports.len()
    }

    fn destinations(&self) -> usize {
        self.homes.len()
    }

    fn ports(&self, router: usize) -> usize {
        self.ports[router].len()
    }

    fn home(&self, rank: usize) -> (usize, usize) {
        self.homes[rank]
    }

    fn output(&self, router: usize, destination: usize) -> usize {
        match self.homes[destination] {
            (home, port) if home == router => port,
            (home, _) => self.outputs[home][router],
        }
    }

    fn onward(&self, router: usize, output: usize) -> Option<(usize, usize)> {
        self.ports[router][output]
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn however_devices_are_linked_every_packet_arrives_and_none_waits_in_a_circle() {
        for seed in 0..500 {
            let mut rng = Rng::with_seed(seed);
            let count = rng.usize(1..12);
            let devices: Vec<_> = (0..2 * count).map(|rank| rank % count).collect();
            let mut order: Vec<_> = (0..count).collect();
            rng.shuffle(&mut order);
            let tree = (1..count).map(|k| [order[k], order[rng.usize(..k)]]);
            let mut links: Vec<_> = tree.collect();
            links.extend((0..count).map(|_| [(); 2].map(|()| rng.usize(..count))));
            links.retain(|[one, other]| one != other);

            let cluster = Cluster::new(&devices, &links).unwrap();
            assert!(cluster.is_deadlock_free(), "{links:?}");
            for (from, to) in (0..count * devices.len()).map(|k| (k % count, k / count)) {
                let next = |&at: &usize| Some(cluster.onward(at, cluster.output(at, to))?.0);
                let way = std::iter::successors(Some(from), next).take(count + 1);
                let last = way.last().unwrap();
                assert_eq!((last, cluster.output(last, to)), cluster.home(to));
            }
        }
    }

    #[test]
    fn a_device_without_a_way_to_the_first_is_named() {
        assert_eq!(Cluster::new(&[0, 1, 2, 3], &[[0, 1], [2, 3]]), Err(2));
    }
}
