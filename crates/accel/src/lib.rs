//! Internal to lanecast: trees and their traversal.
