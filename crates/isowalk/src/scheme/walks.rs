//! The two walks of SIDH, from bytes to bytes, for each instance of one engine.

use std::sync::Arc;

use zeroize::Zeroizing;

use super::kernel::Ladders;
use super::plan::Plan;
use crate::Result;
use crate::curve::{Curve, affine_basis, basis_in_model, ladder_constant};
use crate::field::{Element, Fe, Field, Pair, Team, Workspace};
use crate::isogeny::Threads;
use crate::params::{Design, Params, Party};

pub type Bytes = Zeroizing<Vec<u8>>;

struct Side {
    basis: [Element; 3],
    /// For key generation, and for derivation.
    ladders: [Arc<Ladders>; 2],
}

pub struct Walks {
    pub field: Field,
    pub plan: Plan,
    pub team: Team,
    /// The ladder constant of the start curve.
    start: Element,
    sides: [Side; 2],
}

impl Walks {
    pub fn new(field: Field, params: &Params, design: &Design, threads: Threads) -> Result<Self> {
        let (w, plan) =
            (Workspace::new(&field), Plan::new(params, design, field.shape(), threads)?);
        let sides = Party::BOTH.map(|party| {
            let (torsion, routes) = (params.torsion(party), &plan.routes[party as usize]);
            Side {
                basis: torsion.basis().each_ref().map(|x| w.save(w.constant(x))),
                ladders: [0, 1].map(|i| Ladders::new(torsion, plan.model, &routes[i], i == 0)),
            }
        });
        let start = w.save(ladder_constant(&w, plan.model, w.constant(params.start_curve())));
        let team = Team::new(&field, threads.count - 1)?;
        Ok(Self { field: field.clone(), plan, team, start, sides })
    }

    /// The walk of key generation, for `phase` 0, or of derivation, from the curve with this ladder
    /// constant and the party's own basis on it.
    fn walk<const K: usize>(
        &self,
        w: &Workspace,
        (party, phase): (Party, usize),
        (constant, basis): (Fe, [Pair; 3]),
        scalars: &[&[u8]],
        points: [Pair; K],
    ) -> (Curve, [Pair; K]) {
        assert_eq!(scalars.len(), w.instances());
        let (crew, ladders) = (&mut self.team.crew(), &self.sides[party as usize].ladders[phase]);
        let generators = ladders.generators((w, crew), constant, basis, scalars);
        let curve = Curve::from_ladder_constant(w, self.plan.model, constant);
        self.plan.routes[party as usize][phase].chain.walk((w, crew), curve, &generators, points)
    }

    /// So many calls of `images` are to come, which may pay for the party's tables.
    pub fn announce_images(&self, party: Party, calls: usize) {
        self.sides[party as usize].ladders[0].announce(calls);
    }

    /// The encoded images of the other party's basis.
    pub fn images(&self, party: Party, scalars: &[&[u8]]) -> Vec<Bytes> {
        let (w, model) = (Workspace::new(&self.field), self.plan.model);
        let basis = |party: Party| {
            let basis = self.sides[party as usize].basis.each_ref();
            basis.map(|x| model.orient(w.projective(w.load(x))))
        };
        let start = (w.load(&self.start), basis(party));
        let (_, images) = self.walk(&w, (party, 0), start, scalars, basis(party.other()));
        w.encode_each(&affine_basis(&w, images.map(|image| model.orient(image))))
    }

    /// The encoded shared j-invariants. A key that is not valid gives a meaningless one.
    pub fn shared_js(&self, party: Party, scalars: &[&[u8]], peers: &[&[u8]]) -> Vec<Bytes> {
        let w = Workspace::new(&self.field);
        let basis = [0, 1, 2].map(|i| w.decode_each(peers, i).0);
        let start = basis_in_model(&w, self.plan.model, basis);
        let (curve, []) = self.walk(&w, (party, 1), start, scalars, []);
        w.encode_each(&[curve.j_invariant(&w)])
    }
}
