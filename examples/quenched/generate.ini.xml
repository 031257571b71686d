<?xml version="1.0"?>
<!-- 60 gauge fields with the Wilson action. See docs/tutorials/ensemble.md.
       mkdir links && latjit purgaug -i generate.ini.xml -o chain.xml -->
<purgaug>
  <Cfg><cfg_type>UNIT</cfg_type></Cfg>
  <MCControl>
    <RNG>
      <Seed><elem>11</elem><elem>0</elem><elem>0</elem><elem>0</elem></Seed>
      <Generator>PHILOX</Generator>
    </RNG>
    <StartUpdateNum>0</StartUpdateNum>
    <NWarmUpUpdates>300</NWarmUpUpdates>
    <NProductionUpdates>1200</NProductionUpdates>
    <NUpdatesThisRun>1200</NUpdatesThisRun>
    <SaveInterval>20</SaveInterval>
    <SavePrefix>links/quenched</SavePrefix>
    <SaveVolfmt>SINGLEFILE</SaveVolfmt>
  </MCControl>
  <HBItr>
    <nrow>8 8 8 16</nrow>
    <GaugeAction>
      <Name>WILSON_GAUGEACT</Name>
      <beta>5.7</beta>
      <GaugeBC><Name>PERIODIC_GAUGEBC</Name></GaugeBC>
    </GaugeAction>
    <HBParams><nOver>4</nOver><NmaxHB>16</NmaxHB></HBParams>
  </HBItr>
</purgaug>
